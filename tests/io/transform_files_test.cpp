// Transforms as ITK stores them.
#include <highfive/highfive.hpp>

#include "io/formats/save.hpp"
#include "io/formats/transform/itk_files.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

const io::StoredTransform composite{"CompositeTransform_double_3_3", {}, {}};
const io::StoredTransform doubling{"AffineTransform_double_3_3", {2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0}, {1.5, 1.5, 1.5}};
const io::StoredTransform shifting{"TranslationTransform_double_3_3", {1, 2, 3}, {}};

void write_transforms(const std::vector<io::StoredTransform>& all, const io::Path& path) {
  if (path.extension() != ".h5") {
    std::string content;
    for (const auto& one : all)
      content += path.extension() == ".mat" ? io::as_itk_matrices(one) : io::as_itk_text({one});
    return write_text(path, content);
  }
  HighFive::File file(path, HighFive::File::Truncate);
  for (int i = 0; const auto& one : all) {
    const std::string group = text("TransformGroup/{}/Transform", i++);
    file.createDataSet(group + "Type", std::vector{one.type});
    if (one.is_composite()) continue;
    file.createDataSet(group + "Parameters", one.parameters);
    file.createDataSet(group + "FixedParameters", one.fixed);
  }
}

Transform transform_in(const io::Path& path) {
  Context context;
  return io::read_transform(path, context);
}

Vec3 displacement_at(const Image& field, Voxel at) {
  return {field.value(at, 0), field.value(at, 1), field.value(at, 2)};
}

}  // namespace

TEST_CASE("a point passes through the last part of a composite first, and a list is no composite") {
  const TemporaryFolder folder;
  const io::Path path = folder / GENERATE("a.tfm", "a.h5");
  write_transforms({composite, doubling, shifting}, path);
  CHECK(transform_in(path).linear({0, 0, 0}) == Vec3{0.5, 2.5, 4.5});
  write_transforms({doubling, shifting}, path);
  CHECK(transform_in(path).linear_by_frame.size() == 2);
}

TEST_CASE("an affine map and a field in HDF5, as ANTs writes them, are one displacement") {
  const TemporaryFolder folder;
  io::StoredTransform field{
      "DisplacementFieldTransform_float_3_3", {}, {4, 3, 2, 10, 20, 30, 2, 2, 2, 1, 0, 0, 0, 1, 0, 0, 0, 1}};
  for (int i = 0; i < 24; ++i) field.parameters.insert(field.parameters.end(), {1.0 * i, 0, -1});
  write_transforms({composite, doubling, field}, folder / "a.h5");
  // Voxel 5 lies at (12, 22, 30), and the field takes it to (17, 22, 29).
  CHECK(displacement_at(transform_in(folder / "a.h5").displacement, {1, 1, 0}) ==
        Vec3{32.5 - 12, 42.5 - 22, 56.5 - 30});
}

TEST_CASE("a transform that is cut anywhere is refused") {
  const TemporaryFolder folder;
  const io::Path path = folder / GENERATE("a.tfm", "a.mat");
  write_transforms({doubling}, path);
  CHECK(transform_in(path).linear({0, 0, 0}) == Vec3{-1.5, -1.5, -1.5});
  const std::string whole = read_text(path);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CAPTURE(size);
    write_text(path, whole.substr(0, size));
    CHECK_THROWS_WITH(transform_in(path), ContainsSubstring(path.filename().string()));
  }
}

TEST_CASE("a composite in a .mat file and the matrices of other programs are refused by name") {
  const TemporaryFolder folder;
  write_transforms({composite, doubling}, folder / "both.mat");
  CHECK_THROWS_WITH(transform_in(folder / "both.mat"), ContainsSubstring("composite"));
  write_text(folder / "flirt.mat", "1 0 0 2\n0 1 0 3\n0 0 1 4\n0 0 0 1\n");
  write_text(folder / "a.aff12.1D", "1 0 0 2 0 1 0 3 0 0 1 4\n");
  write_text(folder / "a.lta", "type = 1\nnxforms = 1\n");
  for (const char* name : {"flirt.mat", "a.aff12.1D", "a.lta"})
    CHECK_THROWS_WITH(transform_in(folder / name), ContainsSubstring("FSL") && ContainsSubstring("FreeSurfer"));
}

TEST_CASE("a NIfTI field of displacement vectors is in RAS, and one of plain vectors in LPS") {
  const TemporaryFolder folder;
  Image field(SampleType::float32, {2, 2, 2}, Geometry::patient({1, 1, 1}), 3);
  std::ranges::fill(field.writable<float>(), 2.0F);
  io::save({"", Transform{{}, field}}, {}, folder / "a.nii");
  CHECK(displacement_at(transform_in(folder / "a.nii").displacement, {}) == Vec3{2, 2, 2});

  std::string bytes = read_text(folder / "a.nii");
  constexpr std::int16_t displacement_vector = 1006;
  std::memcpy(&bytes[68], &displacement_vector, 2);
  write_text(folder / "ras.nii", bytes);
  CHECK(displacement_at(transform_in(folder / "ras.nii").displacement, {}) == Vec3{-2, -2, 2});
  io::save({"", open(folder / "ras.nii")}, {}, folder / "copy.nii");
  CHECK(displacement_at(transform_in(folder / "copy.nii").displacement, {}) == Vec3{-2, -2, 2});
}

}  // namespace tessera::test
