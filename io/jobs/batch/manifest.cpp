#include "io/jobs/batch/manifest.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/jobs/batch/cohort.hpp"

namespace tessera::io {
namespace {

std::string column_name(const std::string& title) {
  std::string name = in_lower_case(title.substr(std::min(title.find_first_not_of('-'), title.size())));
  std::ranges::replace_if(name, [](char letter) { return letter == '_' || letter == ' '; }, '-');
  return name == "id" || name == "name" ? "case" : name;
}

bool is_manifest_header(const Row& row) {
  return std::ranges::any_of(
      row, [](const std::string& title) { return column_name(title) == "task" || column_name(title) == "recipe"; });
}

bool is_note(const std::string& column) { return column.starts_with("note") || column.starts_with('#'); }

Manifest::Case case_of(const Row& header, const Row& row, std::size_t number) {
  Manifest::Case one{text("case-{:04}", number), {}};
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].empty() || is_note(header[i])) continue;
    if (header[i].empty())
      throw Error(text("case {} has '{}' in column {}, which has no title", number, row[i], i + 1));
    (header[i] == "case" ? one.name : one.cells[header[i]]) = row[i];
  }
  const bool taken = one.name == "summary.csv" || one.name == cohort_table_name || one.name == cohort_page_name;
  if (one.name.find('/') != std::string::npos || one.name.starts_with('.') || taken)
    throw Error(text("case {} is called '{}', which its folder cannot be", number, one.name));
  return one;
}

}  // namespace

Manifest read_manifest(const Path& path) {
  return about_file(path, [&] {
    if (std::filesystem::file_size(path) == 0) throw Error("the file is empty");
    const std::optional<Rows> table = read_rows(path, is_manifest_header);
    if (!table)
      throw Error(
          "the first line must hold the columns' titles, with `task` among them; save the table as CSV in UTF-8");
    if (table->body.empty()) throw Error("there are no cases under the header");
    Row header = table->header;
    std::ranges::transform(header, header.begin(), column_name);
    Manifest manifest;
    manifest.comma_separated = table->separator == ',';
    for (const std::string& column : header) {
      if (column.empty() || is_note(column)) continue;
      if (std::ranges::count(header, column) > 1)
        throw Error(text("two columns mean `{}`{}; start the title of one with #", column,
                         column == "case" ? ", as `id` and `name` do" : ""));
      if (column != "case") manifest.columns.push_back(column);
    }
    std::set<std::string> names;
    for (const Row& row : table->body) {
      manifest.cases.push_back(case_of(header, row, manifest.cases.size() + 1));
      const std::string& name = manifest.cases.back().name;
      if (!names.insert(in_lower_case(name)).second) throw Error(text("two cases are called '{}'", name));
    }
    return manifest;
  });
}

}  // namespace tessera::io
