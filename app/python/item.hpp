// Data as Python holds it. The package's classes wrap this one, and add what is easier said in Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/task/resources.hpp"
#include "core/task/source.hpp"
#include "io/file/path.hpp"

namespace tessera::python {

namespace nb = nanobind;

struct Item {
  NamedData named;
  Image source{};  ///< The image that a result was made from, or empty.
  Image flat{};    ///< For regions: the labels of their cut, once they have been asked for.
  /// The GPU that it was made from data on. It is handed out there, even if the host has worked on it or read it.
  std::optional<int> home{};
};

/// Text from a file need not be valid UTF-8.
nb::str decoded(const std::string& words);
nb::list decoded_all(const std::vector<std::string>& all);

/// File names need not be either, so words come as bytes.
inline std::string word_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// The process's hold on the GPU of this number. Call it with the interpreter's lock held.
std::shared_ptr<Gpu> gpu_numbered(int number);

/// The number of the GPU that holds the original of an image's samples, if one does.
std::optional<int> gpu_of(const Image& image);
/// That, or else the item's home.
std::optional<int> gpu_of(const Item& item);

void bind_items(nb::module_& module);
void bind_arrays(nb::module_& module, nb::class_<Item>& item);
void bind_jobs(nb::module_& module);
void bind_calls(nb::module_& module);

}  // namespace tessera::python
