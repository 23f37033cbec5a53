#include "io/jobs/case_list.hpp"

#include <cstring>

#include "core/base/text.hpp"
#include "io/file/side_files.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/open.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/formats/ultrasound/arrays.hpp"
#include "io/jobs/batch/case_record.hpp"
#include "io/jobs/batch/cohort.hpp"
#include "io/jobs/cases/pairing.hpp"
#include "io/jobs/cases/results_case.hpp"
#include "io/jobs/cases/reviews.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

bool is_of_batch(const Path& folder) { return read_object(folder / case_record_name).contains("cells"); }

/// Empty unless most of its folders hold results.
std::vector<Path> results_within(const Path& folder) {
  std::vector<Path> found;
  std::size_t others = 0;
  for (const Path& inner : fs::directory_iterator(folder)) {
    if (!fs::is_directory(inner) || inner.filename().string().starts_with("tessera-")) continue;
    is_of_batch(inner) || is_results_folder(inner) ? found.push_back(inner) : void(++others);
  }
  std::ranges::sort(found, [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  const bool is_batch = std::ranges::any_of(found, is_of_batch);
  return is_batch || (found.size() > 1 && found.size() > others) ? found : std::vector<Path>();
}

Case case_of_batch(const Path& folder, std::span<const Task> tasks) {
  const CaseRecord record = read_object(folder / case_record_name);
  const std::string message = record.value("message", "");
  if (record.value("status", "done") != "done" || !is_results_folder(folder))
    return {.name = folder.filename(), .remark = message.empty() ? "It has not been run." : "Failed: " + message};
  Case one = results_case(folder, tasks);
  if (one.remark.empty() && one.doubt.empty()) one.remark = message;
  return one;
}

/// The cells of a manifest's row, by any of a column's titles.
class Cells {
 public:
  Cells(const Row& header, const Row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) cells_.emplace(in_lower_case(header[i]), row[i]);
  }

  std::string under(std::initializer_list<std::string> titles) const {
    for (const std::string& title : titles) {
      if (cells_.contains(title) && !cells_.at(title).empty()) return cells_.at(title);
    }
    return {};
  }
  std::string scan() const { return under({"input", "fixed", "before", "scan", "image", "file", "path"}); }

 private:
  std::map<std::string, std::string> cells_;
};

/// Tables are often written on Windows.
Path file_in_cell(std::string cell, const Path& base) {
  if (!fs::exists(base / cell)) std::ranges::replace(cell, '\\', '/');
  return (base / cell).lexically_normal();
}

Case case_of_row(const Cells& cells, const Path& base, Context& context) {
  Case one{.name = cells.under({"case", "id", "name", "subject"}), .remark = cells.under({"notes", "note"})};
  if (one.name.empty()) one.name = without_gz(cells.scan()).replace_extension();
  one.key = one.name;
  if (cells.scan().empty()) return {.name = one.name, .remark = "Its row names no image."};
  one.scan.path = file_in_cell(cells.scan(), base);
  for (const OpenOption& option : open_options()) {
    // Other tables have columns such as `frequency` for their own ends.
    if (option.of_recordings && !is_array_file(one.scan.path)) continue;
    const std::string cell = cells.under({option.name});
    if (!cell.empty() && cell != cells.scan())
      option.add(one.scan.options, option.names_file() ? file_in_cell(cell, base).string() : cell);
  }
  // In a batch's manifest those columns are parameters of its tasks.
  const bool is_for_batch = !cells.under({"task", "recipe"}).empty();
  const std::string labels = is_for_batch ? "" : cells.under({"labels", "label", "segmentation", "seg", "mask"});
  if (!labels.empty()) {
    one.files.push_back({file_in_cell(labels, base)});
  } else if (const auto around = fs::exists(one.scan.path) ? case_around(one.scan.path, context) : std::nullopt) {
    if (around->scan.path == one.scan.path) one.files = around->files;
  }
  return one;
}

std::vector<Case> cases_in_manifest(const Path& file, Context& context) {
  const auto table = read_rows(file, [](const Row& row) { return !Cells(row, row).scan().empty(); });
  if (!table)
    throw Error("a list of cases needs a column `input` or `image`, and may have `case`, `labels` and `notes`");
  std::vector<Case> cases;
  for (const Row& row : table->body) {
    cases.push_back(case_of_row({table->header, row}, file.parent_path(), context));
    if (std::ranges::count(cases, cases.back().key, &Case::key) > 1)
      throw Error(text("two cases are called '{}'", cases.back().name));
  }
  return cases;
}

/// A folder whose DICOM files lie loose has a case for each series.
std::vector<Case> with_each_series(std::vector<Case> cases, const Path& folder, Context& context) {
  if (cases.size() != 1 || cases[0].scan.path != folder) return cases;
  std::vector<Case> series;
  for (const ImageEntry& found : find_images(folder, context)) {
    if (found.about.modality != "SEG")
      series.push_back({found.name, {folder, {.series = found.series_uid}}, {}, found.series_uid});
  }
  return series.size() > 1 ? series : cases;
}

/// Labels that were begun here are found again, whatever else is in the folder.
void add_own_labels(Case& one) {
  Image scene;
  scene.metadata().raster = true;
  for (const Image& scan : {Image(), scene}) {
    const Path file = new_labels_for(one, scan);
    if (!one.scan.path.empty() && fs::exists(file) && std::ranges::count(one.files, file, &CaseFile::path) == 0)
      one.files.insert(one.files.begin(), {file});
  }
}

Path whole_path(const Path& path) {
  const Path whole = fs::absolute(path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

CaseList list_at(const Path& path, std::span<const Task> tasks, Context& context) {
  if (!fs::exists(path)) throw Error("there is no such file or folder");
  const bool is_summary = path.filename() == summary_name && !results_within(path.parent_path()).empty();
  if (!fs::is_directory(path) && !is_summary)
    return {path, path.parent_path() / text("{}-{}", path.stem().string(), reviews_name),
            cases_in_manifest(path, context)};
  const Path folder = is_summary ? path.parent_path() : path;
  if (is_results_folder(folder))
    return {
        folder, (is_of_batch(folder) ? folder.parent_path() : folder) / reviews_name, {case_of_batch(folder, tasks)}};
  CaseList list{folder, folder / reviews_name, {}};
  for (const Path& inner : results_within(folder)) list.cases.push_back(case_of_batch(inner, tasks));
  if (list.cases.empty()) list.cases = with_each_series(cases_in_folder(folder, context), folder, context);
  return list;
}

}  // namespace

Path CaseList::work_file(const Case& one) const {
  std::string name = one.key;
  std::ranges::replace(name, '/', '+');
  return reviews.parent_path() / "tessera-work" / (name + ".tessera");
}

CaseList find_cases(const Path& path, std::span<const Task> tasks, Context& context) {
  return about_file(path, [&] {
    CaseList list = list_at(whole_path(path), tasks, context);
    if (list.cases.empty()) throw Error("there are no cases in it");
    std::ranges::for_each(list.cases, add_own_labels);
    return list;
  });
}

std::optional<CaseList> cases_if_meant(const Path& path, std::span<const Task> tasks, Context& context) {
  if (is_table_name(path)) return find_cases(path, tasks, context);
  std::error_code unknown;
  if (!fs::is_directory(path, unknown)) return {};
  const Path folder = whole_path(path);
  const bool is_meant = about_file(path, [&] {
    if (is_results_folder(folder) || !results_within(folder).empty() || fs::exists(folder / reviews_name)) return true;
    const std::vector<Case> cases = cases_in_folder(folder, context);
    const auto is_volume_file = [](const Case& one) {
      const Format* format = format_named_like(one.scan.path);
      return format && format->family == Family::volume;
    };
    const auto has_label_file = [](const Case& one) {
      return !one.files.empty() && !has_extension(one.files[0].path, ".dcm");
    };
    return std::ranges::any_of(cases, has_label_file) ||
           (cases.size() > 1 && std::ranges::all_of(cases, is_volume_file));
  });
  return is_meant ? std::optional(find_cases(path, tasks, context)) : std::nullopt;
}

}  // namespace tessera::io
