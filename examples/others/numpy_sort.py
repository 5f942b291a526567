"""NumPy's own sort: sortlab verify --load numpy_sort.py:sort --like numpy.sort"""

import numpy

sort = numpy.sort
