/* Uses every function of faro.h, and frees all that it gets. */
#include <assert.h>
#include <faro.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char USER[] = "@step = external thread_local global i32\n"
                           "@total = thread_local global i32 100\n"
                           "declare i32 @twice(i32)\n"
                           "define i32 @advance() {\n"
                           "  %step = load i32, ptr @step\n"
                           "  %more = call i32 @twice(i32 %step)\n"
                           "  %old = load i32, ptr @total\n"
                           "  %new = add i32 %old, %more\n"
                           "  store i32 %new, ptr @total\n"
                           "  ret i32 %new\n"
                           "}\n";

static _Thread_local int step = 1;

/* gdb stops here, to look at the caller. */
__attribute__((noinline)) int twice(int x) { return 2 * x; }

static void *resolve(void *calls, const char *name) {
  ++*(int *)calls;
  return !strcmp(name, "twice") ? (void *)twice : !strcmp(name, "step") ? (void *)&step : NULL;
}

static void expect(faro_error *error, faro_error_kind kind, const char *text) {
  assert(error && faro_error_get_kind(error) == kind && strstr(faro_error_message(error), text));
  faro_error_free(error);
}

static void refuses(const char *ir, faro_options options, faro_error_kind kind, const char *text) {
  faro_output *output = (faro_output *)ir;
  expect(faro_compile(ir, strlen(ir), &options, &output), kind, text);
  assert(!output);
}

static bool has(faro_options options, const char *text) {
  const char ir[] = "@v = dso_local global i32 0\ndefine ptr @f() { ret ptr @v }";
  faro_output *output;
  assert(!faro_compile(ir, strlen(ir), &options, &output) && !faro_output_warning(output, 0));
  assert(strlen(faro_output_data(output)) == faro_output_size(output));
  bool is_there = strstr(faro_output_data(output), text);
  faro_output_free(output);
  return is_there;
}

static void compiling(void) {
  faro_output *output;
  assert(!faro_compile(NULL, 0, NULL, &output) && !memcmp(faro_output_data(output), "\177ELF", 4));
  faro_output_free(output);
  assert(!faro_compile("", 0, &(faro_options){.cpu = "core2"}, &output));
  assert(strstr(faro_output_warning(output, 0), "core2") && !faro_output_warning(output, 1));
  faro_output_free(output);

#define TEXT(...) (faro_options){.file_type = FARO_ASSEMBLY, __VA_ARGS__}
  assert(!has(TEXT(), "$v,") && has(TEXT(.position_dependent = true), "$v,"));
  assert(has(TEXT(.frame_pointer = FARO_FRAME_POINTER_ALL), "%rbp") && !has(TEXT(), "%rbp"));
  assert(has(TEXT(.function_sections = true), ".text.f") && has(TEXT(.data_sections = true), ".bss.v"));
  assert(has((faro_options){.file_type = FARO_INTEL_ASSEMBLY}, ".intel_syntax"));

  faro_options named = {.input_name = "in.ll"};
  refuses("\ndefine", named, FARO_ERROR_INVALID, "in.ll:2:");
  refuses("BC\xc0\xde", named, FARO_ERROR_INVALID, "in.ll: error");
  refuses("declare void @f(<vscale x 1 x i8>)", named, FARO_ERROR_UNSUPPORTED, "scalable");
  refuses("define void @f() gc \"shadow-stack\" { ret void }", named, FARO_ERROR_UNSUPPORTED, "gc");
  refuses("", (faro_options){.features = "-avx2"}, FARO_ERROR_OPTIONS, "avx2");
  refuses("", (faro_options){.triple = "aarch64"}, FARO_ERROR_OPTIONS, "aarch64");
  refuses("", (faro_options){.file_type = (faro_file_type)9}, FARO_ERROR_OPTIONS, "faro_file_type");
  expect(faro_compile(NULL, 1, NULL, &output), FARO_ERROR_OPTIONS, "NULL");
  expect(faro_compile("", 0, NULL, NULL), FARO_ERROR_OPTIONS, "NULL");
}

static void *on_another_thread(void *advance) {
  step = 5;
  assert(((int (*)(void))advance)() == 110);
  return NULL;
}

static void running(void) {
  faro_jit *jit;
  faro_module *module, *again;
  int calls = 0;
  assert(!faro_jit_new(NULL, &jit));
  expect(faro_jit_add(jit, USER, strlen(USER), &module), FARO_ERROR_LINK, "`twice`");
  faro_jit_set_resolver(jit, resolve, &calls);
  assert(!faro_jit_write_perf_map(jit));
  assert(!faro_jit_add(jit, USER, strlen(USER), &module) && calls == 2);
  expect(faro_jit_add(jit, USER, strlen(USER), &again), FARO_ERROR_LINK, "already defined");
  void *advance = faro_module_address(module, "advance");
  assert(advance == faro_jit_address(jit, "advance") && !faro_module_address(module, "twice"));
  faro_jit_free(jit);

  pthread_t thread;
  assert(((int (*)(void))advance)() == 102);
  assert(!pthread_create(&thread, NULL, on_another_thread, advance) && !pthread_join(thread, NULL));
  assert(*(int *)faro_module_address(module, "total") == 102);
  faro_module_free(module);
  faro_module_free(again);

  char map[32];
  snprintf(map, sizeof map, "/tmp/perf-%d.map", (int)getpid());
  assert(!unlink(map));
}

int main(void) {
  compiling();
  running();
  puts(faro_version());
}
