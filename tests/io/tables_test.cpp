// Tables that people have made, in the forms in which they save them.
#include "io/formats/save.hpp"
#include "io/formats/transform/transform.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

/// `clean` has commas, plain line ends and no decimals.
std::vector<std::string> as_people_save(const std::string& clean) {
  const auto with = [&](char old, const std::string& fresh) {
    std::string changed;
    for (const char letter : clean) changed += letter == old ? fresh : std::string(1, letter);
    return changed;
  };
  return {clean,
          with(',', ";"),
          with(',', "\t"),
          with(',', ", "),
          with('\n', "\r\n"),
          with('\n', "\n\n"),
          "\xEF\xBB\xBF" + clean,
          "Our study\n\n" + clean,
          clean.substr(0, clean.size() - 1)};
}

std::string names_from(const std::string& table, const std::string& file = "names.csv") {
  const TemporaryFolder folder;
  io::save({"", image_of(SampleType::uint8, {3, 1, 1}, [](Voxel at) { return at.x; })}, {}, folder / "labels.nii");
  write_text(folder / file, table);
  const Labels labels = named_labels(open(folder / "labels.nii", {.names = folder / file}));
  return labels.style(1).name + "/" + labels.style(2).name;
}

}  // namespace

TEST_CASE("a table of names gives the same names however it was saved") {
  for (const std::string& table : as_people_save("label,name\n1,Liver\n2,Müller\n")) {
    CAPTURE(table);
    for (const char* file : {"names.csv", "names.tsv"}) CHECK(names_from(table, file) == "Liver/Müller");
  }
  CHECK(names_from("\xEF\xBB\xBF"
                   "1 Liver 9 9 9 0\n2 Spleen 7 7 7 0\n",
                   "names.txt") == "Liver/Spleen");
  CHECK_THROWS_WITH(names_from("label,name\n1,M\xFCller\n"), ContainsSubstring("UTF-8"));
}

TEST_CASE("the columns of a table of names are known by whole words, and two that fit equally are an error") {
  CHECK(names_from("order,label,name\n1,2,Spleen\n2,1,Liver\n") == "Liver/Spleen");
  CHECK(names_from("id,name,considered\n1,Liver,yes\n2,Spleen,no\n") == "Liver/Spleen");
  CHECK(names_from("id,name,side\n1,kidney,Left\n2,kidney,Right\n") == "Left kidney/Right kidney");
  CHECK_THROWS_WITH(names_from("id,index,name\n1,2,Spleen\n2,1,Liver\n"), ContainsSubstring("`id` and `index`"));
}

TEST_CASE("a table of points gives the same points however it was saved") {
  const TemporaryFolder folder;
  const auto moved = [&](const std::string& table) {
    write_text(folder / "points.csv", table);
    io::move_points(folder / "points.csv", folder / "moved.csv", [](Vec3 point) { return point * 2; }, 3);
    return read_text(folder / "moved.csv");
  };
  for (const std::string& table : as_people_save("x,y,z,name\n1,-2,3,apex\n"))
    CHECK(moved(table) == "x,y,z,name\n2,-4,6,apex\n");
  CHECK(moved("x;y;z\n1,5;2;3\n") == "x,y,z\n3,4,6\n");
  CHECK(moved("X (mm),Y (mm),Z (mm)\n1,2,3\n") == "X (mm),Y (mm),Z (mm)\n2,4,6\n");
  CHECK(moved("x\ty\tz\n1,250\t0,5\t3\n") == "x,y,z\n2.5,1,6\n");
  for (const char* unclear : {"x\ty\tz\n600,000\t2\t3\n", "x;y;z\n1,250;2.5;3\n"})
    CHECK_THROWS_WITH(moved(unclear), ContainsSubstring("decimals or thousands"));
  CHECK_THROWS(moved("x,y,z\n1,5,2,5,3,5\n"));
}

}  // namespace tessera::test
