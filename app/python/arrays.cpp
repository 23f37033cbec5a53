// Images over other libraries' arrays, and arrays over our images, on the host or a GPU. They share their memory.
#include <nanobind/ndarray.h>

#include "app/python/item.hpp"
#include "app/python/waiting.hpp"
#include "core/base/text.hpp"
#include "cuda/gpu.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::python {
namespace {

using AnyArray = nb::ndarray<nb::ro, nb::c_contig>;

nb::dlpack::dtype dtype_of(SampleType type) {
  return with_sample_type(type, []<class T>(T) { return nb::dtype<T>(); });
}

SampleType sample_type_in(const AnyArray& array) {
  for (int i = 0; i <= static_cast<int>(SampleType::float64); ++i) {
    if (dtype_of(static_cast<SampleType>(i)) == array.dtype()) return static_cast<SampleType>(i);
  }
  throw UsageError("an array must hold integers of 8, 16 or 32 bits, or floats of 32 or 64");
}

std::shared_ptr<Buffer> borrowed_from(const AnyArray& array) {
  const auto owner = std::make_shared<const AnyArray>(array);
  if (array.device_type() == nb::device::cuda::value)
    return gpu::borrow(gpu_numbered(array.device_id()), array.data(), array.nbytes(), owner);
  if (array.device_type() != nb::device::cpu::value && array.device_type() != nb::device::cuda_host::value)
    throw UsageError("an array must be in the host's memory or in that of an NVIDIA GPU");
  return std::make_shared<Buffer>(std::span(static_cast<const std::byte*>(array.data()), array.nbytes()), owner);
}

/// `counts` are the frames, slices, rows, columns and channels.
Item wrap_array(const AnyArray& array, std::array<int, 5> counts, const std::string& name) {
  const Extent size{counts[3], counts[2], counts[1]};
  return {{name, Image::over(borrowed_from(array), sample_type_in(array), size, {}, counts[4], counts[0])}};
}

Image& image_in(Item& item) { return std::get<Image>(item.named.data); }

void place_in_patient(Item& item, std::array<std::array<double, 4>, 3> rows) {
  Geometry geometry{.space = Space::patient};
  for (int i = 0; i < 3; ++i) {
    for (int axis = 0; axis < 3; ++axis) geometry.to_world.axes[axis][i] = rows[i][axis];
    geometry.to_world.origin[i] = rows[i][3];
  }
  if (!geometry.is_sound(image_in(item).size()))
    throw UsageError("the voxels' sizes or axes are too small, large or flat");
  image_in(item).set_geometry(geometry);
}

void place_on_map(Item& item, std::array<double, 6> geotransform, const std::string& crs) {
  Image& image = image_in(item);
  image.set_geometry(io::map_geometry(geotransform, crs, image.size()));
  image.metadata().raster = true;
}

void place_like(Item& item, const Item& other) {
  Image& image = image_in(item);
  image.set_geometry(other.named.image().geometry());
  image.metadata().raster = other.named.image().metadata().raster;
}

void describe(Item& item, const std::vector<std::string>& bands, const std::string& modality) {
  Image& image = image_in(item);
  if (!bands.empty() && std::ssize(bands) != image.channels())
    throw UsageError(text("there are {} channels but {} names of bands", image.channels(), bands.size()));
  image.metadata().band_names = bands;
  image.metadata().modality = modality;
  image.metadata().colour =
      image.type() == SampleType::uint8 && bands == std::vector<std::string>{"red", "green", "blue"};
}

/// Works on another thread, so that the caller's stays on the GPU that CuPy or PyTorch chose for it.
void work_on_gpu(int gpu_number, const std::function<void(Context&)>& work) {
  const auto placed = [&, gpu = gpu_numbered(gpu_number)](Context& context) {
    context.resources.gpu = gpu;
    work(context);
  };
  wait_for(placed, nb::none());
}

/// Regions on a GPU are given their labels there.
const Image& voxels_of(Item& item) {
  const auto* regions = std::get_if<Regions>(&item.named.data);
  if (!regions) return item.named.image();
  if (!item.flat.empty()) return item.flat;
  const std::optional<int> gpu_number = regions->relief.empty() ? gpu_of(regions->basins) : std::nullopt;
  Image flat;
  if (gpu_number) {
    work_on_gpu(*gpu_number,
                [&](Context& context) { flat = gpu::region_labels(regions->basins, *regions->cut, context); });
  } else {
    const nb::gil_scoped_release unlocked;
    flat = flattened(*regions).image;
  }
  // Another thread may have done the same meanwhile, and handed out its result.
  if (item.flat.empty()) item.flat = flat;
  return item.flat;
}

std::vector<std::size_t> shape_of(const Image& image) {
  const Extent size = image.size();
  std::vector<int> shape;
  if (image.frames() > 1) shape.push_back(image.frames());
  if (image.frames() > 1 || size.z > 1) shape.push_back(size.z);
  shape.insert(shape.end(), {size.y, size.x});
  if (image.channels() > 1) shape.push_back(image.channels());
  return {shape.begin(), shape.end()};
}

/// The array keeps `owner`, and with it the memory.
template <class Array>
Array array_over(const Image& image, const std::byte* address, std::shared_ptr<const void> owner,
                 std::optional<int> gpu_number) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule keeper(new Owner(std::move(owner)), [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  const std::vector<std::size_t> shape = shape_of(image);
  const int device = gpu_number ? nb::device::cuda::value : nb::device::cpu::value;
  return Array(const_cast<std::byte*>(address), shape.size(), shape.data(), keeper, nullptr, dtype_of(image.type()),
               device, gpu_number.value_or(0));
}

template <class Array>
Array host_array(Item& item) {
  const Image image = voxels_of(item);
  if (image.empty()) throw Error(item.named.name + " has no voxels");
  if (image.buffer()->borrowed()) image.buffer()->expect_changes();
  return array_over<Array>(image, image.bytes().data(), image.buffer(), {});
}

/// On the item's GPU, if it has one. Nothing is still writing to it.
template <class Shared>
Shared shared_array(Item& item) {
  const Image image = voxels_of(item);
  const std::optional<int> gpu_number = gpu_of(item);
  if (!gpu_number || image.empty()) return host_array<Shared>(item);
  if (const auto original = image.buffer()->on_gpu()) {
    if (image.buffer()->borrowed())
      work_on_gpu(original->device_number(), [](Context& context) { gpu::wait_for_others(context.resources.gpu); });
    return array_over<Shared>(image, original->address() + image.first_byte(), original, original->device_number());
  }
  std::shared_ptr<const GpuBytes> copy;
  work_on_gpu(*gpu_number, [&](Context& context) { copy = gpu::lend(image, context); });
  return array_over<Shared>(image, copy->address(), copy, gpu_number);
}

}  // namespace

void bind_arrays(nb::module_& module, nb::class_<Item>& item) {
  module.def("wrap", wrap_array, nb::arg("array").noconvert(), nb::arg("counts"), nb::arg("name"));
  item.def("place_in_patient", place_in_patient)
      .def("place_on_map", place_on_map)
      .def("place_like", place_like)
      .def("describe", describe)
      .def("numpy", host_array<nb::ndarray<nb::numpy, nb::ro>>)
      .def("dlpack", shared_array<nb::ndarray<nb::array_api, nb::ro>>)
      .def("unmarked_dlpack", shared_array<nb::ndarray<nb::array_api>>)
      .def_prop_ro("shape", [](const Item& own) { return shape_of(own.named.image()); })
      .def_prop_ro("dtype", [](Item& own) { return sample_name(voxels_of(own).type()); })
      .def_prop_ro("gpu_number", [](const Item& own) { return gpu_of(own); });
}

}  // namespace tessera::python
