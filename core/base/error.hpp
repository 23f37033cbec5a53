#pragma once

#include <stdexcept>

namespace tessera {

/// A failure whose message is one line that a user can act on.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;

  /// Whether the same work might succeed with more memory, on the host or on the GPU.
  virtual bool lacks_memory() const { return false; }
};

/// A parameter or option that is wrong whatever the input is.
struct UsageError : Error {
  using Error::Error;
};

/// The host has too little memory, or the limit is too low.
struct OutOfMemory : Error {
  using Error::Error;
  bool lacks_memory() const override { return true; }
};

/// The GPU could not do the work; the caller may repeat it on the CPU.
struct GpuFailure : Error {
  using Error::Error;
};

struct GpuOutOfMemory : GpuFailure {
  using GpuFailure::GpuFailure;
  bool lacks_memory() const override { return true; }
};

/// Thrown through a job when its stop was requested.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

/// The line to show a user for any exception.
inline const char* user_message(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) ? "there is not enough memory" : error.what();
}

}  // namespace tessera
