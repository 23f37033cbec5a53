#include "core/base/text.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

/// A bright slab of this many columns of 100 voxels, each of a thousandth of a mL.
void write_slab(int columns, const io::Path& path) {
  io::write_nifti(image_of(SampleType::int16, {40, 10, 10}, [&](Voxel at) { return at.x < columns ? -50 : -900; }),
                  path);
}

/// Twelve boxes, two of them a pair, whose sizes differ by a few per cent and with the size of the whole.
Labels organs_of(int number) {
  Random random(number);
  const double scale = random.between(0.8, 1.2);
  LabelStyles styles{{1, {"Left thalamus"}}, {2, {"Right thalamus"}}};
  std::vector<double> lengths;
  for (Label label = 1; label <= 12; ++label) {
    styles.emplace(label, LabelStyle{text("Organ {}", label)});
    lengths.push_back(150 * scale * random.between(0.94, 1.06) * (number == 7 && label == 1 ? 0.71 : 1));
  }
  return {image_of(SampleType::uint8, {200, 12, 2}, [&](Voxel at) { return at.x < lengths[at.y] ? at.y + 1 : 0; }),
          styles};
}

}  // namespace

TEST_CASE("a batch joins its cases' labels in one table, and shows failures and outliers first") {
  const TemporaryFolder folder;
  const std::vector widths{20, 21, 19, 4, 20, 22};
  std::string manifest = "case,task,input,seed,range\n";
  for (std::size_t i = 0; i < widths.size(); ++i) {
    write_slab(widths[i], folder / text("{}.nii", i));
    manifest += text("{},grow,{}.nii,\"0,0,0\",\"-100,0\"\n", i == 1 ? "=<img src=x>#1" : text("s{}", i), i);
  }
  write_text(folder / "cases.csv", manifest + "lost,grow,<script>.nii,\"0,0,0\",\n");
  CHECK(cli({"batch", folder / "cases.csv", "-o", folder / "out"}).status == 1);

  const auto column = [&](const char* title) { return column_in(folder / "out/cohort-labels.csv", title); };
  REQUIRE(column("case").size() == widths.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    CHECK_THAT(std::stod(column("volume (mL)").at(i)), WithinRel(widths[i] / 10.0, 1e-9));
    CHECK(column("mean (intensity)").at(i) == "-50");
  }
  CHECK(column("case").at(1) == "'=<img src=x>#1");

  const std::string page = read_text(folder / "out/cohort.html");
  CHECK((page.find("<h3>lost") < page.find("<h3>s3") && page.find("<h3>s3") < page.find("<h3>s0")));
  CHECK_THAT(page, ContainsSubstring("Outliers (1)") && ContainsSubstring("is 0.4; the median is 2."));
  CHECK_THAT(page, !ContainsSubstring("<script") && !ContainsSubstring("<img src=x"));
  CHECK_THAT(page, ContainsSubstring("src=\"./%3D%3Cimg%20src%3Dx%3E%231/preview.png\""));
}

TEST_CASE("a small structure in a head of ordinary size is the first outlier, and heads of other sizes are none") {
  const TemporaryFolder folder;
  std::string manifest = "case,task,input,keep-largest\n";
  for (int number = 0; number < 12; ++number) {
    io::save({"", organs_of(number)}, {}, folder / text("{}.nii", number));
    manifest += text("s{0},tidy,{0}.nii,yes\n", number);
  }
  write_text(folder / "cases.csv", manifest);
  require_success(cli({"batch", folder / "cases.csv", "-o", folder / "out"}));
  const std::string page = read_text(folder / "out/cohort.html");
  CHECK_THAT(page, ContainsSubstring("Outliers (1)") && ContainsSubstring("smaller than expected") &&
                       ContainsSubstring("Sizes of its labels (12)"));
  CHECK(page.find("<h3>") == page.find("<h3>s7 "));
}

TEST_CASE("labels that any program has corrected are never overwritten, and reach the cohort's table and page") {
  const TemporaryFolder folder;
  for (const char* name : {"a.nii", "b.nii"}) write_slab(20, folder / name);
  write_text(folder / "cases.csv",
             "case,task,input,seed,range\na,grow,a.nii,\"0,0,0\",\"-100,0\"\nb,grow,b.nii,\"0,0,0\",\"-100,0\"\n");
  const std::vector<std::string> words{"batch", folder / "cases.csv", "-o", folder / "out"};
  require_success(cli(words));
  const io::Path labels = folder / "out/b/labels.nii.gz";
  for (const int columns : {25, 30}) {
    io::write_nifti(image_of(SampleType::uint8, {40, 10, 10}, [&](Voxel at) { return at.x < columns; }), labels);
    CHECK_THAT(cli(words).out, ContainsSubstring("2 done before"));
    const auto column = [&](const char* title) { return column_in(folder / "out/cohort-labels.csv", title); };
    CHECK(column("corrected") == std::vector<std::string>{"no", "yes"});
    CHECK_THAT(std::stod(column("volume (mL)").at(1)), WithinRel(columns / 10.0, 1e-9));
    CHECK_THAT(std::stod(column("mean (intensity)").at(1)),
               WithinRel((-50.0 * 20 - 900 * (columns - 20)) / columns, 1e-9));
  }
  CHECK_THAT(read_text(folder / "out/cohort.html"), ContainsSubstring("<mark>corrected</mark> labels.nii.gz") &&
                                                        ContainsSubstring("b/tessera%2Dcorrections/labels.png") &&
                                                        !ContainsSubstring("b/preview.png"));
  const std::string corrected = read_text(labels);
  write_slab(10, folder / "b.nii");
  CHECK(cli(words).status == 1);
  CHECK(read_text(labels) == corrected);
}

TEST_CASE("rows convert, apply and run recipes, and are not run twice") {
  const TemporaryFolder folder;
  io::write_nifti(tissue_blocks({30, 30, 16}, 1), folder / "a.nii");
  write_text(folder / "two.recipe",
             "tessera-recipe 1\ninput first_scan\nparts = watershed first_scan\n"
             "aligned = register first_scan first_scan --model shift\n");
  write_text(folder / "cases.csv",
             "case,task,recipe,first_scan,parts.regions,input,output,transform,straighten\n"
             "r,,two.recipe,a.nii,5,,,,\n"
             "c,convert,,,,a.nii,a.nrrd,,no\n"
             "m,apply,,,,out/r/parts/labels.nii.gz,moved.nii,out/r/aligned,\n");
  const std::vector<std::string> words{"batch", folder / "cases.csv", "-o", folder / "out"};
  require_success(cli(words));
  CHECK(largest_difference(open(folder / "out/c/a.nrrd"), open(folder / "a.nii")) == 0);
  CHECK(largest_difference(open(folder / "out/m/moved.nii"), open(folder / "out/r/parts/labels.nii.gz")) == 0);
  CHECK_THAT(read_text(folder / "out/cohort-labels.csv"), ContainsSubstring("r,two.recipe,parts/statistics,5,"));
  CHECK_THAT(read_text(folder / "out/summary.csv"), ContainsSubstring("parts.regions"));
  CHECK_THAT(cli(words).out, ContainsSubstring("3 done before"));

  write_text(folder / "two.recipe", "tessera-recipe 1\ninput first_scan\nparts = watershed first_scan --sigma -1\n");
  CHECK(cli(words).status == 1);
  CHECK(std::filesystem::exists(folder / "out/r/parts/labels.nii.gz"));
  for (const char* name : {"r", "m"}) CHECK(read_json(folder / "out" / name / "case.json")["out_of_date"] == true);
}

}  // namespace tessera::test
