#include <cpl_string.h>

#include "core/base/text.hpp"
#include "io/file/destination.hpp"
#include "io/formats/raster/gdal.hpp"
#include "io/jobs/batch/cohort.hpp"

namespace tessera::io {
namespace {

/// The policy lets the page run nothing and fetch nothing but its own pictures, whatever text is on it.
constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>Cohort</title>
<style>
body { margin: 24px; background: #16181c; color: #d7dae0; font: 14px/1.4 sans-serif; }
a { color: #7ab0ff; }
h2 { margin-top: 28px; }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(340px, 1fr)); gap: 12px; }
article { padding: 10px; border-top: 3px solid #3a3f47; background: #1f2228; overflow-wrap: anywhere; }
h3, p, ul { margin: 0 0 6px; }
ul { padding-left: 18px; }
small { color: #949aa5; font-weight: normal; }
img { width: 100%; max-height: 460px; object-fit: contain; background: #000; }
.several img { width: 49%; }
.failed article { border-color: #f0605d; }
.doubted article, .warned article { border-color: #f2b84b; }
.odd article { border-color: #b48cf2; }
.lesser .oddity { color: #949aa5; }
mark { padding: 1px 6px; border-radius: 3px; background: #2b4673; color: #fff; font-size: 12px; font-weight: normal; }
table { width: 100%; border-collapse: collapse; }
td + td, th + th { text-align: right; }
th { text-align: left; color: #949aa5; font-weight: normal; }
summary { cursor: pointer; color: #7ab0ff; }
.warning { color: #f2b84b; }
.oddity { color: #c9a9ff; }
</style>
)";

struct Group {
  const char *key, *title;
};

constexpr std::array groups{
    Group{"failed", "Failed"},        Group{"doubted", "Not reliable"}, Group{"odd", "Outliers"},
    Group{"lesser", "Lesser doubts"}, Group{"warned", "With warnings"}, Group{"waiting", "Not run yet"},
    Group{"fine", "No doubts"},       Group{"accepted", "Accepted"},    Group{"rejected", "Rejected"}};

std::string group_of(const CaseState& one) {
  if (one.status != "done") return one.status == "failed" ? "failed" : "waiting";
  if (one.review.verdict == "accepted" || one.review.verdict == "rejected") return one.review.verdict;
  if (!one.reliable) return "doubted";
  if (!one.oddities.empty()) return "odd";
  return one.warnings.empty() ? "fine" : "warned";
}

/// By group, the worst first. Only three, or a tenth of the cases, count as outliers.
std::map<std::string, std::vector<const CaseState*>> ranked_groups(const std::vector<CaseState>& cases) {
  std::vector<const CaseState*> ranked;
  for (const CaseState& one : cases) ranked.push_back(&one);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const CaseState* one) { return one->oddities.empty() ? 0 : one->oddities[0].doubt; });
  std::map<std::string, std::vector<const CaseState*>> members;
  for (const CaseState* one : ranked) {
    const bool is_lesser =
        group_of(*one) == "odd" && members["odd"].size() >= std::max<std::size_t>(3, cases.size() / 10);
    members[is_lesser ? "lesser" : group_of(*one)].push_back(one);
  }
  return members;
}

std::string escaped(const std::string& words, int scheme = CPLES_XML) {
  return gdal::Owned<char*, VSIFree>(CPLEscapeString(words.c_str(), -1, scheme)).get();
}

/// It starts with ./ so that no case's name can make it an address elsewhere.
std::string link_to(const CaseState& one, const Path& file) {
  std::string link = ".";
  for (const Path& part : one.name / file) {
    link += '/';
    for (const unsigned char letter : part.string())
      link += std::isalnum(letter) != 0 || letter == '.' ? std::string(1, static_cast<char>(letter))
                                                         : text("%{:02X}", int{letter});
  }
  return link;
}

std::string list_of(const std::vector<std::string>& lines, const char* kind) {
  constexpr std::size_t most = 4;
  if (lines.empty()) return {};
  std::string items;
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) items += text("<li>{}</li>", escaped(lines[i]));
  if (lines.size() > most) items += text("<li>And {} more.</li>", lines.size() - most);
  return text("<ul class=\"{}\">{}</ul>\n", kind, items);
}

/// The size of each label that has a name, beside what the cohort would expect.
std::string sizes_of(const CaseState& one) {
  std::string rows;
  int count = 0;
  for (const auto& [name, measure] : one.measures) {
    if (!measure.is_size) continue;
    ++count;
    const std::string difference =
        measure.expected ? text("{:+.0f}%", 100 * (measure.value / *measure.expected - 1)) : "";
    rows += text("<tr><td>{}<td>{:.4g}<td>{}\n", escaped(name), measure.value, difference);
  }
  if (count == 0) return {};
  return text(
      "<details><summary>Sizes of its labels ({})</summary><table><tr><th>label<th>size<th>from "
      "expected\n{}</table></details>\n",
      count, rows);
}

/// Those of corrected labels come first, and a preview that shows such labels as they were is left out.
std::vector<Path> pictures_of(const CaseState& one) {
  std::vector<Path> pictures;
  for (const Correction& correction : one.corrections) {
    if (!correction.picture.empty()) pictures.emplace_back(correction.picture);
  }
  for (const Path file : one.files) {
    const auto outdates_it = [&](const Correction& correction) {
      return Path(correction.labels).parent_path() == file.parent_path();
    };
    if (file.filename() == "preview.png" && std::ranges::none_of(one.corrections, outdates_it))
      pictures.push_back(file);
  }
  return pictures;
}

std::string card_of(const CaseState& one) {
  const std::vector<Path> files = pictures_of(one);
  std::string pictures;
  for (const Path& file : files)
    pictures += text(R"(<a href="{0}"><img src="{0}" loading="lazy" alt="preview" title="{1}"></a> )",
                     link_to(one, file), escaped(file));
  std::vector<std::string> oddities;
  for (const Oddity& oddity : one.oddities) oddities.push_back(oddity.words);
  std::vector<std::string> corrected;
  for (const Correction& correction : one.corrections) corrected.push_back(correction.labels);
  std::string words = text("<p>{}{}</p>\n", corrected.empty() ? "" : "Before the correction: ", escaped(one.message));
  if (!corrected.empty()) words = text("<p><mark>corrected</mark> {}</p>\n{}", escaped(joined(corrected)), words);
  if (!one.review.note.empty()) words += text("<p><mark>note</mark> {}</p>\n", escaped(one.review.note));
  return text("<article{}><h3>{} <small>{} {}</small></h3>\n{}{}{}{}{}</article>\n",
              files.size() > 1 ? R"( class="several")" : "", escaped(one.name), escaped(one.task), escaped(one.input),
              words, list_of(oddities, "oddity"), list_of(one.warnings, "warning"), pictures, sizes_of(one));
}

}  // namespace

void write_cohort_page(const std::vector<CaseState>& cases, const Destination& to) {
  auto members = ranked_groups(cases);
  std::string contents;
  std::string sections;
  for (const auto& [key, title] : groups) {
    const std::size_t count = members[key].size();
    if (count == 0) continue;
    contents += text(R"(<a href="#{}">{}: {}</a> &middot; )", key, title, count);
    sections += text("<h2 id=\"{0}\">{1} ({2})</h2>\n<section class=\"{0}\">\n", key, title, count);
    for (const CaseState* one : members[key]) sections += card_of(*one);
    sections += "</section>\n";
  }
  const std::string top =
      text(R"(<h1>{} case{}</h1>
<p>{}<a href="summary.csv">summary.csv</a> &middot; <a href="{}">{}</a></p>
)",
           cases.size(), cases.size() == 1 ? "" : "s", contents, cohort_table_name, cohort_table_name);
  write_file(to, {page_head, top, sections, "</html>\n"});
}

}  // namespace tessera::io
