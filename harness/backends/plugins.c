#include "backends/plugins.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"
#include "case/operation.h"
#include "data/user_key.h"

#include <ctype.h>
#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 60 };

script_loader load_script;

// What is being loaded. A script's callback has no argument to carry it.
static struct {
  device *on;
  const char *path;
  int added;
  bool has_user_key;
} loading;

const char *function_in(const char *path) {
  const char *colon = strrchr(basename(path), ':');
  return colon && colon - path > 3 && strncmp(colon - 3, ".py", 3) == 0 ? colon + 1 : NULL;
}

bool is_script(const char *path) { return has_extension(path, ".py") || function_in(path); }

static bool is_plain_name(const char *name) {
  bool plain = name && *name && strlen(name) <= LONGEST_NAME && strcasecmp(name, "all") != 0;
  for (const char *c = name; plain && *c; ++c)
    plain = isalnum((unsigned char)*c) || *c == '_';
  return plain;
}

static bool is_operation(sortlab_op op) {
  unsigned count = 0;
  while (OPERATIONS[count])
    ++count;
  return (unsigned)op < count;
}

static void check_vtable(const registry_entry *entry, const char *symbol) {
  const sortlab_variant *v = entry->timed;
  if (v->abi_version != SORTLAB_ABI_VERSION)
    fail("%s in '%s' has ABI version %u, but this sortlab has %d; rebuild it against this sortlab.h", symbol,
         loading.path, v->abi_version, SORTLAB_ABI_VERSION);
  if (v->size < sizeof *v)
    fail("%s in '%s' gives its size as %u bytes, but this sortlab needs %zu; rebuild it against this "
         "sortlab.h, "
         "with .size set to sizeof(sortlab_variant)",
         symbol, loading.path, v->size, sizeof *v);
  if (!is_plain_name(v->name))
    fail("%s in '%s' needs a name of up to %d letters, digits and _, other than 'all'", symbol, loading.path,
         LONGEST_NAME);
  if (!v->summary || !v->serves || !(entry->script || (v->supports && v->scratch_bytes && v->run)))
    fail("%s in '%s' must set summary, serves, supports, scratch_bytes and run", symbol, loading.path);
  if (!is_operation(v->op) || (unsigned)v->float_order > SORTLAB_NANS_ALWAYS_LAST ||
      (unsigned)v->layout > SORTLAB_IN_PLACE)
    fail("%s in '%s' declares an unknown op, float order or layout", symbol, loading.path);
}

static bool has_variant(const registry_entry *list, const sortlab_variant *variant) {
  for (; list && list->timed; ++list)
    if (list->timed->op == variant->op && strcasecmp(list->timed->name, variant->name) == 0)
      return true;
  return false;
}

// Frees `*own`, which is null or the list itself.
static void extend(registry_entry **own, const registry_entry *list, registry_entry fresh) {
  size_t count = 0;
  while (list && list[count].timed)
    ++count;
  registry_entry *longer = allocate_zeroed(count + 2, sizeof(registry_entry));
  for (size_t i = 0; i < count; ++i)
    longer[i] = list[i];
  longer[count] = fresh;
  free(*own);
  *own = longer;
}

static void add_entry(registry_entry fresh, const char *symbol) {
  check_vtable(&fresh, symbol);
  backend *api = loading.on->api;
  const bool is_known =
      has_variant(loading.has_user_key ? api->user_key_variants : api->variants, fresh.timed);
  // Each plugin for a user's key has a copy of sortlab's own variants.
  if (is_known && !(loading.has_user_key && backend_knows(api, fresh.timed->name)))
    fail("'%s' has a variant named '%s', and that is a duplicate name; rename it", loading.path,
         fresh.timed->name);
  if (!loading.has_user_key) {
    extend(&loading.on->extended_variants, api->variants, fresh);
    api->variants = loading.on->extended_variants;
  } else if (!is_known) {
    extend(&api->user_key_variants, api->user_key_variants, fresh);
  }
  loading.added++;
}

static void take_user_key(const sortlab_key_description *key) {
  if (user_key && (strcmp(key->file, user_key->file) != 0 || key->bytes != user_key->bytes))
    fail("'%s' was built for the key of '%s', and an earlier plugin for that of '%s'; a run has one key",
         loading.path, key->file, user_key->file);
  user_key = key;
  loading.has_user_key = true;
}

static void add_scripted(const script *peer) {
  sortlab_variant *declared = allocate_zeroed(1, sizeof *declared);
  *declared = (sortlab_variant){.abi_version = SORTLAB_ABI_VERSION,
                                .size = sizeof *declared,
                                .name = peer->name,
                                .summary = peer->summary,
                                .serves = peer->serves,
                                .op = peer->op,
                                .promises = peer->promises,
                                .float_order = peer->float_order,
                                .configs = peer->configs,
                                .features = peer->features};
  add_entry((registry_entry){declared, declared, peer}, "a peer");
  text *libraries = &loading.on->libraries;
  if (peer->library)
    text_add(libraries, "%s%s", libraries->length ? ", " : "", peer->library);
}

// The section headers of a shared object that the dynamic loader has accepted.
static const Elf64_Shdr *sections_of(file_view file, int *count) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.at;
  *count = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) <= file.bytes ? header->e_shnum : 0;
  return (const Elf64_Shdr *)(file.at + header->e_shoff);
}

static bool names_variant(const char *symbol) {
  bool found = false;
  for (const char *const *op = OPERATION_NAMES; *op && !found; ++op) {
    char *prefix = formatted("sortlab_%s_", *op);
    found = strncmp(symbol, prefix, strlen(prefix)) == 0;
    free(prefix);
  }
  return found;
}

static void add_symbol(void *library, const char *symbol) {
  static const char COUNTING[] = "_counting";
  char *shorter = formatted("%.*s", (int)(strlen(symbol) - strlen(COUNTING)), symbol);
  char *longer = formatted("%s%s", symbol, COUNTING);
  const sortlab_variant *timed = dlsym(library, symbol), *counting = dlsym(library, longer);
  if (!has_extension(symbol, COUNTING) || !dlsym(library, shorter)) {
    // With nvcc the timed build counts nothing, so without a second build there is no count.
    const bool can_count = counting != timed || !loading.on->api->runs_cuda;
    add_entry((registry_entry){timed, can_count ? counting : NULL}, symbol);
  }
  free(shorter);
  free(longer);
}

static bool mentions(file_view file, const char *name) {
  return memmem(file.at, file.bytes, name, strlen(name) + 1);
}

// Null if it has no kernels, and so suits any.
static const char *backend_of(file_view file) {
  return mentions(file, "sortlab_built_for_ptx") ? "ptx"
         : mentions(file, ".nv_fatbin")          ? "cuda"
         : mentions(file, "emu_launch")          ? "emu"
                                                 : NULL;
}

static void load_library(file_view file) {
  if (file.bytes < sizeof(Elf64_Ehdr) || memcmp(file.at, ELFMAG, SELFMAG) != 0)
    fail("--load takes a shared object or a .py file, and '%s' is neither; build a .cu with variant.mk",
         file.path);
  if (backend_of(file) && strcmp(backend_of(file), loading.on->api->name) != 0)
    fail("'%s' was built for another backend; use --backend %s", file.path, backend_of(file));
  char *path = formatted("%s%s", strchr(file.path, '/') ? "" : "./", file.path);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  free(path);
  if (!library)
    fail("cannot load '%s': %s; if it was built for an earlier sortlab, rebuild it", file.path, dlerror());
  if (dlsym(library, "sortlab_user_key"))
    take_user_key(dlsym(library, "sortlab_user_key"));
  int count;
  const Elf64_Shdr *sections = sections_of(file, &count);
  for (const Elf64_Shdr *s = sections; s < sections + count; ++s)
    for (size_t i = 0; s->sh_type == SHT_DYNSYM && i < s->sh_size / sizeof(Elf64_Sym); ++i) {
      const Elf64_Sym *symbol = (const Elf64_Sym *)(file.at + s->sh_offset) + i;
      const char *name = file.at + sections[s->sh_link].sh_offset + symbol->st_name;
      if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
          names_variant(name))
        add_symbol(library, name);
    }
}

// Returns null, or why a script could not be loaded.
static const char *load(device *on, const char *named) {
  const char *function = function_in(named);
  char *path = formatted("%.*s", (int)(function ? function - 1 - named : (long)strlen(named)), named);
  loading.on = on;
  loading.path = named;
  loading.added = 0;
  loading.has_user_key = false;
  file_view file = file_open(path, MAX_PROGRAM_BYTES);
  const char *problem = NULL;
  if (is_script(path) && on->api->runs_cuda && !on->api->is_gpu)
    problem = "Python cannot reach the ptx backend's memory; use --backend emu or cuda";
  else if (is_script(path))
    problem = load_script(path, function, on->like, on->api->is_gpu, add_scripted);
  else
    load_library(file);
  file_close(&file);
  if (!problem)
    device_add_to_build(on, path);
  free(path);
  return problem;
}

void device_load(device *on, const char *path) {
  const char *problem = load(on, path);
  if (problem)
    fail("cannot load '%s': %s", path, problem);
  if (loading.added == 0 && !loading.has_user_key)
    fail("'%s' has no variant; define one with %s", path,
         is_script(path) ? "@sortlab.peer, or give FILE.py:FUNCTION and --like"
                         : "SORTLAB_VARIANT(op, name)");
}

void device_load_if_possible(device *on, const char *path) {
  const char *problem = load(on, path);
  if (problem)
    note("cannot load %s: %s", basename(path), problem);
}
