#pragma once

#include "core/task/context.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// A zip's files in a temporary folder that goes with the object.
class Unzipped {
 public:
  /// Checks the sizes that the zip declares before it writes anything.
  Unzipped(const Path& zip, Context& context);

  const Path& folder() const { return folder_.path; }

 private:
  struct Folder {
    Path path;

    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
  } folder_;
};

}  // namespace tessera::io
