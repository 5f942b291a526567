// The calls of CUDA's driver with which lifetimes.py learns when the GPU is done with an array. The driver is
// loaded on first use, so that the module builds and imports without CUDA.
#include <nanobind/nanobind.h>

#include <atomic>
#include <dlfcn.h>
#include <memory>
#include <stdexcept>
#include <string>

namespace nb = nanobind;

namespace {

// From cuda.h. Its streams, events and graphs are pointers.
using Handle = uintptr_t;
enum { CAPTURE_ACTIVE = 1, CAPTURE_MODE_RELAXED = 2, SLEEPING_UNTIMED_EVENT = 3 };
enum { NO_DESTRUCTOR_SYNC = 1, MOVE_TO_GRAPH = 1 };

template <class... Arguments>
int try_driver(const char *function, Arguments... arguments) {
  static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void *const found = driver ? dlsym(driver, function) : nullptr;
  if (!found)
    throw std::runtime_error(std::string("sortlab cannot find ") + function + " in libcuda.so.1");
  return reinterpret_cast<int (*)(Arguments...)>(found)(arguments...);
}

template <class... Arguments>
void call_driver(const char *function, Arguments... arguments) {
  if (const int status = try_driver(function, arguments...)) {
    const char *reason = nullptr;
    try_driver("cuGetErrorString", status, &reason);
    throw std::runtime_error(std::string("sortlab's call of ") + function +
                             " failed: " + (reason ? reason : "?"));
  }
}

// 0 if the stream is not being captured.
Handle graph_being_captured(Handle stream) {
  int status = 0;
  Handle graph = 0;
  call_driver("cuStreamGetCaptureInfo_v2", stream, &status, nullptr, &graph, nullptr, nullptr);
  return status == CAPTURE_ACTIVE ? graph : 0;
}

Handle record_event(Handle stream) {
  Handle event = 0;
  call_driver("cuEventCreate", &event, SLEEPING_UNTIMED_EVENT);
  call_driver("cuEventRecord", event, stream);
  return event;
}

// In CUDA's usual mode, the wait would spoil a capture that another thread has begun.
void await_and_destroy(Handle event) {
  int mode = CAPTURE_MODE_RELAXED;
  try_driver("cuThreadExchangeStreamCaptureMode", &mode);
  try_driver("cuEventSynchronize", event);
  try_driver("cuEventDestroy_v2", event);
  try_driver("cuThreadExchangeStreamCaptureMode", &mode);
}

// CUDA calls the destructor on a thread of its own, perhaps while Python exits, so it only sets a flag.
struct GraphWatch {
  using Flag = std::shared_ptr<std::atomic<bool>>;
  Flag is_gone = std::make_shared<std::atomic<bool>>(false);

  explicit GraphWatch(Handle graph) {
    void (*const destructor)(void *) = [](void *flag) {
      **std::unique_ptr<Flag>(static_cast<Flag *>(flag)) = true;
    };
    Handle token = 0;
    call_driver("cuUserObjectCreate", &token, new Flag(is_gone), destructor, 1, NO_DESTRUCTOR_SYNC);
    call_driver("cuGraphRetainUserObject", graph, token, 1, MOVE_TO_GRAPH);
  }
};

} // namespace

void bind_lifetimes(nb::module_ &module) {
  module.def("graph_being_captured", graph_being_captured);
  module.def("record_event", record_event);
  module.def("await_and_destroy", await_and_destroy, nb::call_guard<nb::gil_scoped_release>());
  nb::class_<GraphWatch>(module, "GraphWatch")
      .def(nb::init<Handle>())
      .def("is_gone", [](const GraphWatch &watch) { return watch.is_gone->load(); });
}
