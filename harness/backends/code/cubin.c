#include "backends/code/cubin.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t cubin_digest(const char *path, map *by_kernel) {
  file_view file = file_open(path, SIZE_MAX);
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.at;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(file.at + header->e_shoff);
  const char *names = file.at + sections[header->e_shstrndx].sh_offset;
  uint64_t digest = 0;
  for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum; ++s) {
    if (!(s->sh_flags & SHF_EXECINSTR))
      continue;
    if (by_kernel)
      *map_at(by_kernel, digest_string(0, names + s->sh_name + strlen(".text."))) +=
          digest_bytes(0, file.at + s->sh_offset, s->sh_size);
    digest = digest_bytes(digest, file.at + s->sh_offset, s->sh_size);
  }
  file_close(&file);
  return digest;
}

char *temporary_folder(const char *tool) {
  char *folder = formatted("%s/sortlab-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
  if (!mkdtemp(folder))
    fail("cannot make the folder '%s' for %s", folder, tool);
  return folder;
}
