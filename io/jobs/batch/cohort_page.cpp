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
img { width: 100%; max-height: 340px; object-fit: contain; background: #000; }
.several img { width: 49%; }
.failed article { border-color: #f0605d; }
.doubted article, .warned article { border-color: #f2b84b; }
.odd article { border-color: #b48cf2; }
.warning { color: #f2b84b; }
.oddity { color: #c9a9ff; }
</style>
)";

struct Group {
  const char *key, *title;
};

constexpr std::array groups{Group{"failed", "Failed"},       Group{"doubted", "Not reliable"},
                            Group{"odd", "Outliers"},        Group{"warned", "With warnings"},
                            Group{"waiting", "Not run yet"}, Group{"fine", "The rest"}};

std::string group_of(const CaseState& one) {
  if (one.status != "done") return one.status == "failed" ? "failed" : "waiting";
  if (!one.reliable) return "doubted";
  if (!one.oddities.empty()) return "odd";
  return one.warnings.empty() ? "fine" : "warned";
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
  constexpr std::size_t most = 6;
  if (lines.empty()) return {};
  std::string items;
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) items += text("<li>{}</li>", escaped(lines[i]));
  if (lines.size() > most) items += text("<li>And {} more.</li>", lines.size() - most);
  return text("<ul class=\"{}\">{}</ul>\n", kind, items);
}

std::string card_of(const CaseState& one) {
  std::string pictures;
  int count = 0;
  for (const Path file : one.files) {
    if (file.filename() != "preview.png") continue;
    ++count;
    pictures += text(R"(<a href="{0}"><img src="{0}" loading="lazy" alt="preview" title="{1}"></a> )",
                     link_to(one, file), escaped(file.parent_path()));
  }
  return text("<article{}><h3>{} <small>{} {}</small></h3>\n<p>{}</p>\n{}{}{}</article>\n",
              count > 1 ? R"( class="several")" : "", escaped(one.name), escaped(one.task), escaped(one.input),
              escaped(one.message), list_of(one.oddities, "oddity"), list_of(one.warnings, "warning"), pictures);
}

}  // namespace

void write_cohort_page(std::vector<CaseState> cases, const Destination& to) {
  std::ranges::stable_sort(cases, std::greater(), [](const CaseState& one) { return one.oddities.size(); });
  std::string contents;
  std::string sections;
  for (const auto& [key, title] : groups) {
    const auto count = std::ranges::count(cases, key, group_of);
    if (count == 0) continue;
    contents += text(R"(<a href="#{}">{}: {}</a> &middot; )", key, title, count);
    sections += text("<h2 id=\"{0}\">{1} ({2})</h2>\n<section class=\"{0}\">\n", key, title, count);
    for (const CaseState& one : cases) {
      if (group_of(one) == key) sections += card_of(one);
    }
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
