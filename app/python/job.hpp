// A job as Python builds it, and where it is to run.
#pragma once

#include "app/python/item.hpp"
#include "io/jobs/text/job_builder.hpp"

namespace tessera::python {

/// The data that a call has been given in memory.
struct Lent {
  std::optional<int> home;  ///< The GPU of the first that is on one.

  /// Its owner may have changed borrowed data since the last call.
  NamedData take(const Item& item);
};

struct PendingJob {
  io::JobBuilder builder;
  Lent lent{};
  Image under{};  ///< The image that the first input in memory was made from, or empty.

  void add_input(const Item& item);
};

/// The keywords that every call which runs methods has.
struct Placing {
  std::string device;
  int threads = 0;
  std::optional<int> gpu;
  std::optional<std::string> memory;
};

/// What a call may use. Make it with the interpreter's lock held.
struct Placed {
  Placed(const Placing& placing, const Lent& lent);
  /// Gives the context its resources, and waits for whoever may still be writing what is borrowed.
  void prepare(Context& context) const;

  RunOptions options;
  Resources resources;
  bool on_gpu;  ///< Some of its data is.
};

}  // namespace tessera::python
