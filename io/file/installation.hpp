#pragma once

#include <dlfcn.h>

#include "io/file/path.hpp"

namespace tessera::io {

/// The folder above that of the library which has this function. It holds the libraries' data, in a checkout's
/// environment and in a package alike.
template <class Function>
Path installation_of(Function* function) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(function), &library);
  return std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
}

}  // namespace tessera::io
