/* faro: compiles LLVM IR, as text or bitcode, for x86-64 Linux with x86-64-v3 (AVX2).
 *
 *     cc host.c $(pkg-config --cflags --libs faro)
 *
 * Errors    A function that can fail returns a faro_error, or NULL if all went well. After an error
 *           it has stored NULL through its last parameter, and changed nothing else. A bug in faro
 *           is such an error too: nothing unwinds into the caller.
 * Memory    Each handle is freed by its own faro_*_free, which also accepts NULL. Strings and bytes
 *           that a handle gives out last as long as it does. faro keeps no pointer to an input.
 * Threads   Every function may be called from any thread, and on one handle from several at once,
 *           except those that take a handle which is not const.
 */

#ifndef FARO_H
#define FARO_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
const char *faro_version(void);

/* ---- Errors ---- */

typedef struct faro_error faro_error;

typedef enum faro_error_kind {
  /* The input is not well-formed IR. */
  FARO_ERROR_INVALID = 1,
  /* The input needs something that faro lacks, or is past one of its limits, or the processor is
   * too old for a JIT. LLVM may well succeed. */
  FARO_ERROR_UNSUPPORTED = 2,
  /* An option or another argument is wrong. */
  FARO_ERROR_OPTIONS = 3,
  /* In a JIT, a symbol is missing or defined twice, or a relocation cannot be made. */
  FARO_ERROR_LINK = 4,
  /* The system refused memory or a file. */
  FARO_ERROR_SYSTEM = 5,
  /* A bug in faro. LLVM may well succeed. */
  FARO_ERROR_INTERNAL = 6
} faro_error_kind;

faro_error_kind faro_error_get_kind(const faro_error *error);
/* As a compiler prints it: "NAME:LINE:COLUMN: error: ...", then the line, if the input is text. */
const char *faro_error_message(const faro_error *error);
void faro_error_free(faro_error *error);

/* ---- Options ---- */

typedef enum faro_file_type {
  FARO_OBJECT = 0,        /* A relocatable ELF file. */
  FARO_ASSEMBLY = 1,      /* Text for the GNU assembler, in AT&T syntax. */
  FARO_INTEL_ASSEMBLY = 2 /* The same in Intel syntax. */
} faro_file_type;

typedef enum faro_frame_pointer {
  FARO_FRAME_POINTER_NONE = 0,     /* Only where a frame needs one. */
  FARO_FRAME_POINTER_NON_LEAF = 1, /* Also in functions that call. */
  FARO_FRAME_POINTER_ALL = 2
} faro_frame_pointer;

/* Start from all zeros, which is also what a NULL pointer to options means: an optimised,
 * position-independent object. A JIT ignores the fields from `file_type` on. */
typedef struct faro_options {
  const char *input_name;           /* For messages. */
  const char *triple;               /* Replaces the module's. Either must be x86-64 Linux. */
  const char *cpu;                  /* As llc's -mcpu, or "native", for functions that name none. */
  const char *features;             /* As llc's -mattr: "+aes,-sha". */
  unsigned threads;                 /* The most to use; 0 lets the input's size decide. */
  faro_frame_pointer frame_pointer; /* For functions that do not say. */
  bool unoptimized;                 /* As -O0. */
  bool medium_code_model;           /* Variables over 64 KiB may lie beyond 2 GiB. */
  faro_file_type file_type;
  bool position_dependent;          /* As -relocation-model=static: link with -no-pie. */
  bool function_sections;
  bool data_sections;
} faro_options;

/* ---- Compiling to a file's bytes ---- */

typedef struct faro_output faro_output;

/* Compiles one module. The result depends only on the input and the options. */
faro_error *faro_compile(const void *input, size_t size, const faro_options *options,
                         faro_output **output);
/* The bytes are followed by a zero, which the size does not count. */
const char *faro_output_data(const faro_output *output);
size_t faro_output_size(const faro_output *output);
/* What a user should be told, one sentence for each index from 0, and then NULL. */
const char *faro_output_warning(const faro_output *output, size_t index);
void faro_output_free(faro_output *output);

/* ---- Compiling into this process ----
 *
 *     faro_jit *jit;
 *     faro_module *module;
 *     faro_error *error = faro_jit_new(NULL, &jit);
 *     if (!error) error = faro_jit_add(jit, ir, strlen(ir), &module);
 *     if (!error) {
 *       int (*square)(int) = (int (*)(int))faro_module_address(module, "square");
 *       ...
 */

typedef struct faro_jit faro_jit;
typedef struct faro_module faro_module;

/* Gives the address of a symbol that no module defines, or NULL to leave it to the process's shared
 * libraries. For a thread-local variable, that is its address on the calling thread. It runs on the
 * thread that adds the module, may add modules itself, and must not throw or longjmp. */
typedef void *(*faro_resolver)(void *context, const char *name);

/* Without a `cpu`, a function that names none is compiled for x86-64-v3. */
faro_error *faro_jit_new(const faro_options *options, faro_jit **jit);
/* NULL removes the resolver. */
void faro_jit_set_resolver(faro_jit *jit, faro_resolver resolver, void *context);
/* From now on, lists each function in /tmp/perf-PID.map, where perf looks for its name. */
faro_error *faro_jit_write_perf_map(faro_jit *jit);
/* Compiles a module, links it, and runs its constructors. What it does not define is looked for in
 * the earlier modules, then with the resolver, then in the process. */
faro_error *faro_jit_add(const faro_jit *jit, const void *input, size_t size, faro_module **module);
/* A function or variable of any module that has not been freed, or NULL. */
void *faro_jit_address(const faro_jit *jit, const char *name);
/* Its modules stay until they are freed themselves. */
void faro_jit_free(faro_jit *jit);

/* A function or variable that this module defines and that is not internal, or NULL. For a
 * thread-local variable, it is the calling thread's copy. */
void *faro_module_address(const faro_module *module, const char *name);
/* Takes the module's names out of its JIT. Its destructors run, and its memory is freed, as soon as
 * no later module uses it. If other threads have thread-local variables of it to destroy, that
 * waits until they end. */
void faro_module_free(faro_module *module);

#ifdef __cplusplus
}
#endif

#endif
