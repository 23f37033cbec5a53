#include "io/formats/nifti/nifti.hpp"

#include <cstring>

#include "io/file/destination.hpp"
#include "io/formats/save.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {

TEST_CASE("an image comes back from NIfTI, NRRD, MetaImage and raw files with its type, values and geometry") {
  const auto type = static_cast<SampleType>(GENERATE(range(0, 8)));
  const std::string name = GENERATE("a.nii", "a.nii.gz", "a.nrrd", "a.mha", "a.mhd", "a.raw");
  Random random(static_cast<int>(type));
  Geometry geometry = Geometry::patient({1, 1, 1}, {-90, 12.5, 300});
  for (int i = 0; i < 9; ++i) geometry.to_world.axes[i / 3][i % 3] = random.between(-0.3, 0.3) + (i % 4 == 0 ? -2 : 0);
  const Image image = image_of(type, {7, 5, 3}, [&](Voxel) { return random.between(0, 127); }, geometry);
  const TemporaryFolder folder;
  io::save({"", image}, {}, folder / name);
  const Image back = open(folder / name);
  CHECK(back.type() == type);
  CHECK(same_grid(back, image));
  CHECK(largest_difference(back, image) == 0);
}

TEST_CASE("a NIfTI file holds RAS coordinates where the standard puts them") {
  const TemporaryFolder folder;
  io::write_nifti(Image::zeros(SampleType::uint8, {2, 2, 2}, Geometry::patient({1, 2, 3}, {10, 20, 30})),
                  folder / "a.nii");
  std::array<float, 12> rows{};
  std::memcpy(rows.data(), read_text(folder / "a.nii").substr(280).data(), sizeof rows);
  CHECK(rows == std::array<float, 12>{-1, 0, 0, -10, 0, -2, 0, -20, 0, 0, 3, 30});
}

TEST_CASE("an sform that stands alone with steps of 1 takes the voxel sizes as its scale") {
  const TemporaryFolder folder;
  io::write_nifti(Image::zeros(SampleType::uint8, {2, 2, 2}, Geometry::patient({1, 1, 1})), folder / "a.nii");
  std::string bytes = read_text(folder / "a.nii");
  constexpr std::size_t pixdim_1 = 80;
  constexpr std::size_t qform_code = 252;
  constexpr std::array sizes{1.5F, 1.5F, 10.0F};
  std::memcpy(&bytes[pixdim_1], sizes.data(), sizeof sizes);
  bytes[qform_code] = 0;
  write_text(folder / "a.nii", bytes);
  const Image image = open(folder / "a.nii");
  CHECK(image.geometry().spacing() == Vec3{1.5, 1.5, 10});
  CHECK_THAT(image.metadata().warnings.at(0), ContainsSubstring("voxel sizes are used"));
}

TEST_CASE("a truncated, empty or foreign file is refused by name") {
  const TemporaryFolder folder;
  const std::string name = GENERATE("scan.nii", "scan.nii.gz");
  io::write_nifti(tissue_blocks({30, 20, 10}, 1), folder / name);
  const std::string whole = read_text(folder / name);
  for (const std::string& content :
       {whole.substr(0, whole.size() / 2), whole.substr(0, 100), std::string(), std::string(900, 'x')}) {
    write_text(folder / name, content);
    CHECK_THROWS_WITH(open(folder / name), ContainsSubstring(name));
  }
}

TEST_CASE("a write that fails leaves the earlier file and nothing else") {
  const TemporaryFolder folder;
  write_text(folder / "a.txt", "before");
  const auto fail = [](const io::Path& temporary) {
    write_text(temporary, "half");
    throw Error("the disk is full");
  };
  CHECK_THROWS_WITH(io::Destination(folder / "a.txt").write(fail), ContainsSubstring("a.txt: the disk is full"));
  CHECK(read_text(folder / "a.txt") == "before");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("the label table has units in its headers, and names stay text") {
  const Geometry geometry = Geometry::patient({10, 10, 5});
  const Image values = image_of(SampleType::int16, {2, 1, 2}, [](Voxel at) { return 10 * at.x - 20; }, geometry);
  Labels labels{image_of(SampleType::uint8, {2, 1, 2}, [](Voxel at) { return at.z + 1; }, geometry)};
  labels.styles = {{1, {"=1+1", 0x102030}}, {2, {"left, \"upper\"", 0}}};
  const TemporaryFolder folder;
  io::save({"", labels}, {.measured = values}, folder / "a.csv");
  const std::string table = read_text(folder / "a.csv");
  CHECK(
      table.starts_with("label,name,colour,voxels,volume (mL),mean (intensity),deviation (intensity),"
                        "minimum (intensity),maximum (intensity),median (intensity),diameter (mm),surface (mm2),"
                        "long_axis_mm,short_axis_mm\n"
                        "1,'=1+1,#102030,2,1,-15,5,-20,-10,-15,10,"));
  CHECK_THAT(table, ContainsSubstring("\n2,\"left, \"\"upper\"\"\",#000000,2,1,-15,5,-20,-10,-15,10,"));
}

}  // namespace tessera::test
