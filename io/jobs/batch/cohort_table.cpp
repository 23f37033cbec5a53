#include <cpl_csv.h>

#include "io/file/csv.hpp"
#include "io/file/destination.hpp"
#include "io/formats/raster/gdal.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/jobs/batch/cohort.hpp"

namespace tessera::io {
namespace {

/// With more labels than this, their numbers mean nothing from one case to the next.
constexpr std::size_t most_compared_labels = 300;

/// One of a case's CSV files, a row at a time: it may have millions.
class RowSource {
 public:
  explicit RowSource(const Path& path) : file_(VSIFOpenL(std::filesystem::absolute(path).c_str(), "rb")) {}

  /// Empty at the end.
  Row next() { return file_ ? gdal::strings_of(CSVReadParseLine2L(file_.get(), ',')) : Row(); }

 private:
  gdal::Owned<VSILFILE*, VSIFCloseL> file_;
};

struct LabelTable {
  CaseState* of;
  Path path;
  std::string name;
  Row titles;
  bool corrected = false;
};

/// A map's classes stand for its objects, of which there are too many to be of use in a cohort.
bool is_summed_up(const Path& file, const CaseState& one) {
  return file.filename() == "objects.csv" &&
         std::ranges::count(one.files, (file.parent_path() / "accuracy.csv").string()) > 0;
}

std::vector<LabelTable> label_tables(const Path& folder, std::vector<CaseState>& cases) {
  std::vector<LabelTable> tables;
  for (CaseState& one : cases) {
    const auto add = [&](const Path& file, const Path& name, bool corrected) {
      Row titles = RowSource(folder / one.name / file).next();
      const auto first = std::ranges::find_if(
          titles, [](const std::string& title) { return title != "frame" && title != "time (s)"; });
      if (first == titles.end() || (*first != "label" && *first != "id" && *first != "class")) return;
      *first = "label";
      tables.push_back({&one, folder / one.name / file, Path(name).replace_extension(), titles, corrected});
    };
    for (const Path file : one.files) {
      const bool is_outdated = std::ranges::count(one.corrections, file.string(), &Correction::outdated_table) > 0;
      if (has_extension(file, ".csv") && !is_summed_up(file, one) && !is_outdated) add(file, file, false);
    }
    for (const Correction& correction : one.corrections) {
      if (!correction.table.empty()) add(correction.table, correction.outdated_table, true);
    }
  }
  return tables;
}

/// A negative number is no formula.
std::string copied_cell(const std::string& words) {
  const bool is_number = words.find_first_not_of("0123456789.e+-") == std::string::npos &&
                         words.find_first_of("0123456789") < 3 && CPLGetValueType(words.c_str()) != CPL_VALUE_STRING;
  return is_number ? words : cell(words);
}

/// Notes each label's size or change, unless the labels are numbered by chance, as regions and segments are.
void note_sizes(const LabelTable& table, const std::vector<Row>& rows) {
  const auto column = [&](const char* start) {
    return std::ranges::find_if(table.titles, [&](const std::string& title) { return title.starts_with(start); }) -
           table.titles.begin();
  };
  const auto name = column("name");
  const auto count = std::ssize(table.titles);
  for (const auto size : {column("volume ("), column("area ("), column("change (")}) {
    if (size == count || name == count) continue;
    for (const Row& row : rows) {
      if (row[size].empty() || row[name].starts_with("Region ") || row[name].starts_with("Segment ")) continue;
      const std::string step = Path(table.name).parent_path();
      const std::string about = text("{}{}{}, {}", step, step.empty() ? "" : ": ", row[name], table.titles[size]);
      table.of->measures[about] = {CPLAtof(row[size].c_str()), table.name + ".csv", size != column("change (")};
    }
  }
}

void copy_rows(const LabelTable& table, const Row& all_titles, std::ostream& file) {
  std::vector<std::size_t> places;
  for (const std::string& title : table.titles)
    places.push_back(std::ranges::find(all_titles, title) - all_titles.begin());
  const std::string start = text("{},{},{}", cell(table.of->name), cell(table.of->task), cell(table.name));
  std::vector<Row> few;
  RowSource source(table.path);
  source.next();
  for (Row row = source.next(); !row.empty(); row = source.next()) {
    row.resize(places.size());
    Row spread(all_titles.size());
    for (std::size_t i = 0; i < row.size(); ++i) spread[places[i]] = copied_cell(row[i]);
    file << start;
    for (const std::string& one : spread) file << ',' << one;
    file << (table.corrected ? ",yes," : ",no,") << cell(table.of->review.verdict)
         << (table.of->reliable ? ",yes\n" : ",no\n");
    if (few.size() <= most_compared_labels) few.push_back(row);
  }
  // The frames of two cases need not be of the same moments.
  if (few.size() <= most_compared_labels && table.titles[0] != "frame") note_sizes(table, few);
}

}  // namespace

void write_cohort_table(std::vector<CaseState>& cases, const Destination& to) {
  const std::vector<LabelTable> tables = label_tables(to.path().parent_path(), cases);
  Row titles{"label"};
  for (const LabelTable& table : tables) {
    std::ranges::copy_if(table.titles, std::back_inserter(titles),
                         [&](const std::string& title) { return std::ranges::count(titles, title) == 0; });
  }
  write_stream(to, [&](std::ostream& file) {
    file << "case,task,table";
    for (const std::string& title : titles) file << ',' << cell(title);
    file << ",corrected,review,reliable\n";
    for (const LabelTable& table : tables) copy_rows(table, titles, file);
  });
}

}  // namespace tessera::io
