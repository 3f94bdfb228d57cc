/* Loads the plugin, uses it and unloads it on one thread, whose exit then runs the cleanup. */
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static void *run_plugin(void *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  if (!plugin) fprintf(stderr, "%s\n", dlerror());
  assert(plugin);
  int (*use_runtime)(void) = dlsym(plugin, "use_runtime");
  assert(use_runtime() == 42);
  dlclose(plugin);
  return NULL;
}

int main(int argument_count, char **arguments) {
  pthread_t thread;
  assert(argument_count == 2);
  return pthread_create(&thread, NULL, run_plugin, arguments[1]) || pthread_join(thread, NULL);
}
