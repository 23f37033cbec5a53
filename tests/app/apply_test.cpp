#include <set>
#include <sstream>
#include "core/base/text.hpp"
#include "core/image/chain.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/transform/transform.hpp"
#include "tests/app/program.hpp"
#include "tests/support/patterns.hpp"

namespace tessera::test {

namespace {

/// A pair that has been registered into `out`, with its inverse.
struct RegisteredPair {
  TemporaryFolder folder;
  Affine truth = turned(8, {4, -3, 2});
  Image fixed =
      scan_of({40, 36, 30}, {{{3, 0, 0}, {0, 3, 0}, {0, 0, 3}}}, [this](Vec3 at) { return pattern(truth(at)); });
  Image moving = scan_of({38, 46, 34}, {{{0, -2.5, 0}, {2.5, 0, 0}, {0, 0, 2.5}}}, pattern);
  io::Path out = folder / "out";

  RegisteredPair() {
    io::write_nifti(fixed, folder / "fixed.nii");
    io::write_nifti(moving, folder / "moving.nii");
    report_of({"register", folder / "fixed.nii", folder / "moving.nii", "--inverse"}, out);
  }

  io::Path applied(const std::string& input, const std::vector<std::string>& flags) const {
    const io::Path output = folder / ("applied " + input);
    require_success(cli({"apply", folder / input, output}, flags));
    return output;
  }
};

}  // namespace

TEST_CASE_METHOD(RegisteredPair, "apply repeats the registration on images, labels and every frame") {
  const std::vector<std::string> forward{"--transform", out, "--like", folder / "fixed.nii"};
  CHECK(largest_difference(open(applied("moving.nii", forward)), open(out / "warped.nii.gz")) < 0.05);

  const auto label = [&](Voxel at) { return moving.value(at) > 330 ? 9 : 0; };
  io::write_nifti(image_on(moving, SampleType::uint8, label), folder / "labels.nii");
  const std::vector<double> carried = values_of(open(applied("labels.nii", forward)));
  CHECK(std::set(carried.begin(), carried.end()) == std::set{0.0, 9.0});

  Image series(SampleType::float32, moving.size(), moving.geometry(), 1, 2);
  const auto samples = series.writable<float>();
  std::ranges::copy(moving.samples<float>(), samples.begin());
  std::ranges::transform(moving.samples<float>(), samples.begin() + moving.size().count(), std::negate());
  io::write_nifti(series, folder / "series.nii");
  const Image both = open(applied("series.nii", forward));
  REQUIRE(both.frames() == 2);
  CHECK_THAT(both.frame(1).value({20, 18, 15}), WithinRel(-fixed.value({20, 18, 15}), 0.05));
}

TEST_CASE_METHOD(RegisteredPair, "going backward is going through the inverse") {
  const Image backward =
      open(applied("fixed.nii", {"--transform", out, "--like", folder / "moving.nii", "--backward"}));
  const Image inverse = open(applied("fixed.nii", {"--transform", out / "inverse_displacement.nii.gz"}));
  CHECK(same_grid(inverse, moving));
  for (const Image& moved : {backward, inverse})
    CHECK_THAT(moved.value({19, 23, 17}), WithinRel(moving.value({19, 23, 17}), 0.05));

  Context context = usual_context();
  const Image exact = Chain({io::read_transform(out, context)}, true).displacement_on(moving, 3);
  const Chain through_exact({Transform{.linear = {}, .displacement = exact}});
  CHECK(largest_difference(backward, through_exact.pull(fixed, moving, Interpolation::linear)) < 0.05);

  // The stored inverse is fitted for interpolation, so its vectors lie a little off the exact ones.
  const Image stored = io::read_transform(out / "inverse_displacement.nii.gz", context).displacement;
  const double allowed_mm = 0.1;
  CHECK(largest_difference(stored, exact) < allowed_mm);
}

TEST_CASE_METHOD(RegisteredPair, "points go the way that images go, and keep their other columns") {
  const Vec3 in_fixed{10, -6, 4};
  const Vec3 in_moving = truth(in_fixed);
  write_text(folder / "points.csv", text("name,x,y,z\ntip,{},{},{}\n", in_moving.x, in_moving.y, in_moving.z));
  std::string table = read_text(applied("points.csv", {"--transform", out}));
  REQUIRE(table.starts_with("name,x,y,z\ntip,"));
  std::ranges::replace(table, ',', ' ');
  Vec3 found;
  std::istringstream(table.substr(table.find("tip") + 3)) >> found.x >> found.y >> found.z;
  CHECK(length(found - in_fixed) < 0.5);
}

TEST_CASE("a chain of files is taken from the reference towards the input") {
  const TemporaryFolder folder;
  const Affine first = turned(90);
  const Affine second = turned(0, {6, 0, 0});
  io::write_linear_transform({first}, folder / "first.tfm");
  io::write_linear_transform({second}, folder / "second.mat");
  io::write_nifti(scan_of({41, 41, 9}, Affine().axes, pattern), folder / "scan.nii");
  REQUIRE(cli({"apply", folder / "scan.nii", folder / "out.nii", "--like", folder / "scan.nii", "--interpolation",
               "cubic", "--transform", folder / "first.tfm", folder / "second.mat"})
              .status == 0);
  CHECK_THAT(open(folder / "out.nii").value({23, 25, 4}), WithinRel(pattern(second(first({3, 5, 0}))), 1e-4));
}

TEST_CASE("ITK's transforms are read with their centres, and others are refused") {
  const TemporaryFolder folder;
  const auto read = [&](const std::string& type, const std::string& numbers) {
    write_text(folder / "a.tfm", "#Insight Transform File V1.0\r\nTransform: " + type + "\r\n" + numbers);
    return io::read_itk_transform(folder / "a.tfm");
  };
  // A quarter turn about (10, 0, 0), and then 1, 2 and 3 along the axes.
  const std::string rest = " 1 2 3\nFixedParameters: 10 0 0\n";
  for (const Transform& one : {read("Euler3DTransform_double_3_3", "Parameters: 0 0 1.5707963267948966" + rest),
                               read("VersorRigid3DTransform_double_3_3", "Parameters: 0 0 0.7071067811865476" + rest),
                               read("AffineTransform_float_3_3", "Parameters: 0 -1 0 1 0 0 0 0 1" + rest)})
    CHECK(length(one.linear({12, 0, 0}) - Vec3{11, 4, 3}) < 1e-9);
  CHECK_THROWS_WITH(read("BSplineTransform_double_3_3", "Parameters: 0" + rest), ContainsSubstring("not linear"));
  CHECK_THROWS_WITH(read("AffineTransform_double_3_3", "Parameters: 1 0" + rest), ContainsSubstring("too few"));
  write_text(folder / "flirt.mat", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  CHECK_THROWS_WITH(io::read_itk_transform(folder / "flirt.mat"), ContainsSubstring("FSL"));
}

}  // namespace tessera::test
