#include "io/formats/common/hdf5.hpp"

#include <highfive/highfive.hpp>
#include <mutex>

#include "core/base/text.hpp"

namespace tessera::io {
namespace {

std::mutex hdf5_mutex;

}  // namespace

void with_hdf5(const std::function<void()>& work) {
  const std::scoped_lock lock(hdf5_mutex);
  const HighFive::SilenceHDF5 quiet;
  work();
}

bool is_hdf5(const Path& path) {
  bool is_one = false;
  with_hdf5([&] { is_one = H5Fis_accessible(path.c_str(), H5P_DEFAULT) > 0; });
  return is_one;
}

void read_hdf5(const Path& path, const std::function<void(const HighFive::File&)>& read) {
  about_file(path, [&] {
    try {
      with_hdf5([&] { read(HighFive::File(path.string())); });
    } catch (const HighFive::Exception& error) {
      throw Error(text("the HDF5 file is damaged or cut short ({})", error.what()));
    }
  });
}

}  // namespace tessera::io
