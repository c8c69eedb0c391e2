//===- PerThread.h - A thread's state that outlasts `exit` ----------------===//

#ifndef SUPEROPT_LIB_RUNTIME_PERTHREAD_H
#define SUPEROPT_LIB_RUNTIME_PERTHREAD_H

#include <pthread.h>

namespace superopt_rt {

/// The calling thread's one `T`, which is destroyed when the thread ends but
/// not when the process does. A `thread_local` would be destroyed first thing
/// in `exit`, before the handlers and static destructors that may still call
/// the runtime.
template <typename T>
T &getPerThread() {
  static const pthread_key_t key = [] {
    pthread_key_t key = {};
    pthread_key_create(&key, [](void *own) { delete static_cast<T *>(own); });
    return key;
  }();
  auto *own = static_cast<T *>(pthread_getspecific(key));
  if (!own)
    pthread_setspecific(key, own = new T());
  return *own;
}

} // namespace superopt_rt

#endif // SUPEROPT_LIB_RUNTIME_PERTHREAD_H
