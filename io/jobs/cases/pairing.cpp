#include "io/jobs/cases/pairing.hpp"

#include <cstring>
#include <regex>

#include "core/base/text.hpp"
#include "io/file/side_files.hpp"
#include "io/file/versions.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/report/report_record.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t most_contrasts = 5;
const std::set<std::string> label_words{"seg",    "segs",     "segmentation", "segmentations", "dseg",       "label",
                                        "labels", "labelstr", "labelsts",     "labelmap",      "mask",       "masks",
                                        "gt",     "truth",    "groundtruth",  "annotation",    "annotations"};
const std::set<std::string> scan_words{"image",   "images",  "imagestr", "imagests", "img",
                                       "imgs",    "imaging", "scan",     "scans",    "volume",
                                       "volumes", "ct",      "ground",   "dicom",    "derivatives"};

/// An image file, or a folder of DICOM.
struct Candidate {
  Path path;
  Path bare;  ///< From the root, and without the ending.
  Words key{};
  bool is_labels = false;
  std::string series{};  ///< For DICOM: its own, or the one that it segments.
};

/// Runs of letters and runs of digits, in lower case.
Words words_of(const Path& path) {
  static const std::regex word("[0-9]+|[^-0-9_./ ]+");
  const std::string name = in_lower_case(path);
  return {std::sregex_token_iterator(name.begin(), name.end(), word), std::sregex_token_iterator()};
}

bool has_word_of(const std::set<std::string>& known, const Path& path) {
  return std::ranges::any_of(words_of(path), [&](const std::string& word) { return known.contains(word); });
}

Path bare_path(const Path& file) { return fs::is_directory(file) ? file : without_gz(file).replace_extension(); }

Candidate candidate_at(const Path& path, const Path& root) {
  Candidate found{path, bare_path(path).lexically_relative(root)};
  found.key = words_of(found.bare);
  found.is_labels = has_word_of(label_words, found.bare);
  std::erase_if(found.key,
                [](const std::string& word) { return label_words.contains(word) || scan_words.contains(word); });
  return found;
}

bool is_image_file(const Path& file) {
  const Format* format = format_named_like(file);
  return format && (format->family == Family::volume || format->name == "Rasters");
}

bool is_snapshot(const Candidate& found) { return has_any_extension(found.path, {".png", ".jpg"}); }

/// One file tells what a folder of DICOM is. A segmentation stands for itself.
void add_dicom(const Path& file, const Path& root, std::vector<Candidate>& found, Context& context) {
  std::vector<std::string> skipped;
  const std::vector<ImageEntry> entries = find_dicom({file}, skipped, context);
  const bool is_labels = !entries.empty() && (entries[0].read_on || entries[0].about.modality == "SEG");
  const auto siblings = std::distance(fs::directory_iterator(file.parent_path()), {});
  found.push_back(candidate_at(is_labels && siblings < 3 ? file : file.parent_path(), root));
  found.back().is_labels = found.back().path == file;
  if (!entries.empty()) found.back().series = is_labels ? entries[0].about.segmented_series : entries[0].series_uid;
}

std::vector<Candidate> candidates_under(const Path& folder, const Path& root, int depth, Context& context) {
  std::vector<Candidate> found;
  std::set<Path> with_dicom;
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink);
       entry != fs::end(entry); ++entry) {
    context.check();
    const Path& path = entry->path();
    const bool is_hidden = path.filename().string().starts_with('.');
    if (entry->is_directory()) {
      if (is_hidden || entry.depth() >= depth || path.filename() == versions_name || !record_in_report(path).empty())
        entry.disable_recursion_pending();
    } else if (!is_hidden && is_image_file(path)) {
      found.push_back(candidate_at(path, root));
    } else if (depth > 0 && !with_dicom.contains(path.parent_path()) && path.filename() != "DICOMDIR" &&
               entry->is_regular_file() && has_dicom_marker(path)) {
      with_dicom.insert(path.parent_path());
      add_dicom(path, root, found, context);
    }
  }
  return found;
}

bool begins(const Words& start, const Words& whole) {
  return start.size() <= whole.size() && std::equal(start.begin(), start.end(), whole.begin());
}

/// Gives each file of labels to its scan.
class Pairing {
 public:
  explicit Pairing(std::vector<Candidate> found) {
    if (!std::ranges::all_of(found, is_snapshot)) {
      const auto is_other_scan = [](const Candidate& one) { return !one.is_labels && !is_snapshot(one); };
      if (std::ranges::any_of(found, is_other_scan))
        std::erase_if(found, [](const Candidate& one) { return !one.is_labels && is_snapshot(one); });
    }
    std::ranges::sort(
        found, [](const Candidate& a, const Candidate& b) { return strverscmp(a.path.c_str(), b.path.c_str()) < 0; });
    std::vector<Candidate> labels;
    for (Candidate& one : found) one.is_labels ? labels.push_back(std::move(one)) : scans_.push_back({std::move(one)});
    for (const auto rule :
         {&Pairing::by_same_words, &Pairing::by_longer_words, &Pairing::by_shorter_words, &Pairing::by_folder})
      std::erase_if(labels, [&](const Candidate& one) { return (this->*rule)(one); });
  }

  std::vector<Case> cases(const Path& root) const {
    std::map<Path, int> in_folder;
    for (const Scan& scan : scans_) in_folder[scan.own.bare.parent_path()] += scan.is_joined ? 0 : 1;
    std::vector<Case> all;
    for (const Scan& scan : scans_) {
      if (scan.is_joined) continue;
      const Path& bare = scan.own.bare;
      const bool is_alone =
          in_folder[bare.parent_path()] == 1 && !has_word_of(scan_words, bare.parent_path().filename());
      const Path name = is_alone && bare.has_parent_path() ? bare.parent_path() : without_plain_folders(bare);
      all.push_back(
          {name == "." ? root.filename() : name, {scan.own.path}, scan.files, scan.own.path.lexically_relative(root)});
    }
    return all;
  }

 private:
  struct Scan {
    Candidate own;
    std::vector<CaseFile> files{};
    bool is_joined = false;  ///< It is a further image of another's case.
  };

  static Path without_plain_folders(const Path& bare) {
    Path name;
    for (const Path& part : bare.parent_path()) {
      if (!scan_words.contains(in_lower_case(part))) name /= part;
    }
    return name / bare.filename();
  }

  template <class Test>
  std::vector<Scan*> scans_where(const Test& test) {
    std::vector<Scan*> passed;
    for (Scan& scan : scans_) {
      if (!scan.is_joined && test(scan)) passed.push_back(&scan);
    }
    return passed;
  }

  static bool give_to_only(const std::vector<Scan*>& scans, const Candidate& labels) {
    if (scans.size() == 1) scans[0]->files.push_back({labels.path});
    return scans.size() == 1;
  }

  bool by_same_words(const Candidate& labels) {
    const auto fits = [&](const Scan& scan) {
      return labels.series.empty() ? scan.own.key == labels.key : scan.own.series == labels.series;
    };
    return give_to_only(scans_where(fits), labels);
  }

  bool by_longer_words(const Candidate& labels) {
    std::vector<Scan*> scans = scans_where([&](const Scan& scan) {
      // A further number is another case's.
      const std::size_t count = scan.own.key.size();
      return count > 0 && count < labels.key.size() && begins(scan.own.key, labels.key) &&
             std::isdigit(static_cast<unsigned char>(labels.key[count][0])) == 0;
    });
    std::size_t most = 0;
    for (const Scan* scan : scans) most = std::max(most, scan->own.key.size());
    std::erase_if(scans, [&](const Scan* scan) { return scan->own.key.size() < most; });
    return give_to_only(scans, labels);
  }

  bool by_shorter_words(const Candidate& labels) {
    const std::vector<Scan*> scans =
        scans_where([&](const Scan& scan) { return scan.files.empty() && begins(labels.key, scan.own.key); });
    const auto is_elsewhere = [&](const Scan* scan) {
      return scan->own.path.parent_path() != scans[0]->own.path.parent_path();
    };
    const bool is_vague =
        labels.key.empty() && !scans.empty() && labels.path.parent_path() != scans[0]->own.path.parent_path();
    if (scans.empty() || scans.size() > most_contrasts || is_vague || std::ranges::any_of(scans, is_elsewhere))
      return false;
    scans[0]->files.push_back({labels.path});
    for (Scan* other : std::span(scans).subspan(1)) {
      other->is_joined = true;
      scans[0]->files.push_back({other->own.path, false, {}, Role::detail});
    }
    return true;
  }

  bool by_folder(const Candidate& labels) {
    Path folder = labels.path.parent_path();
    if (label_words.contains(in_lower_case(folder.filename()))) folder = folder.parent_path();
    const std::vector<Scan*> scans =
        scans_where([&](const Scan& scan) { return scan.own.path.parent_path() == folder; });
    // Labels with a number that their scan lacks are those of a scan that is missing.
    const auto is_foreign = [&](const std::string& word) {
      return std::isdigit(static_cast<unsigned char>(word[0])) != 0 && std::ranges::count(scans[0]->own.key, word) == 0;
    };
    return scans.size() == 1 && std::ranges::none_of(labels.key, is_foreign) && give_to_only(scans, labels);
  }

  std::vector<Scan> scans_;
};

bool is_plain_folder(const Path& folder) {
  const std::string name = in_lower_case(folder.filename());
  return label_words.contains(name) || name.starts_with("image");
}

/// The file that is to `scan` what the labels of another case in its folder are to that, if those lie in a folder of
/// their own. Otherwise nothing.
Path labels_like(const Case& other, const Path& scan) {
  if (other.files.empty() || other.scan.path.parent_path() != scan.parent_path()) return {};
  const Path& labels = other.files[0].path;
  const bool can_be_written = has_any_extension(labels, {".nii", ".nii.gz", ".nrrd", ".mha", ".tif", ".tiff", ".png"});
  if (!can_be_written || labels.parent_path() == scan.parent_path()) return {};
  const std::string image_name = other.scan.path.filename();
  const std::string labels_name = labels.filename();
  const auto [image_rest, labels_rest] = std::ranges::mismatch(image_name, labels_name);
  const std::string_view image_ending(image_rest, image_name.end());
  const std::string name = scan.filename();
  if (image_rest == image_name.begin() || !name.ends_with(image_ending)) return {};
  return labels.parent_path() /
         (name.substr(0, name.size() - image_ending.size()) + std::string(labels_rest, labels_name.end()));
}

}  // namespace

std::vector<Case> cases_in_folder(const Path& folder, Context& context) {
  std::vector<Case> cases = Pairing(candidates_under(folder, folder, 4, context)).cases(folder);
  std::map<Path, const Case*> labelled;
  for (const Case& one : cases) {
    if (!one.files.empty()) labelled.emplace(one.scan.path.parent_path(), &one);
  }
  for (Case& one : cases) {
    const auto other = labelled.find(one.scan.path.parent_path());
    if (!one.files.empty() || other == labelled.end()) continue;
    if (const Path place = labels_like(*other->second, one.scan.path); !fs::exists(place)) one.place_for_labels = place;
  }
  return cases;
}

std::optional<Case> case_around(const Path& file, Context& context) {
  if (!is_image_file(file)) return {};
  const Path folder = file.parent_path();
  const Path root = is_plain_folder(folder) ? folder.parent_path() : folder;
  std::vector<Candidate> found = candidates_under(folder, root, 0, context);
  for (const Path& twin : root == folder ? fs::directory_iterator() : fs::directory_iterator(root)) {
    if (twin != folder && is_plain_folder(twin) && fs::is_directory(twin))
      std::ranges::move(candidates_under(twin, root, 0, context), std::back_inserter(found));
  }
  for (const Case& one : Pairing(found).cases(root)) {
    const bool is_its = one.scan.path == file || std::ranges::count(one.files, file, &CaseFile::path) > 0;
    if (is_its && !one.files.empty() && std::ranges::all_of(one.files, &CaseFile::is_labels)) return one;
  }
  return {};
}

Path example_for(const Path& labels) {
  if (!label_words.contains(in_lower_case(labels.parent_path().filename()))) return {};
  std::set<Path> others;
  for (const Path& other : fs::directory_iterator(labels.parent_path())) {
    if (other.extension() == labels.extension() && !other.filename().string().starts_with('.')) others.insert(other);
  }
  return others.empty() ? Path() : *others.begin();
}

Path new_labels_for(const Case& one, const Image& scan) {
  if (!one.place_for_labels.empty()) return one.place_for_labels;
  const char* ending = scan.metadata().raster ? ".tif" : ".nii.gz";
  if (!one.results.empty()) return one.results / text("by_hand{}", ending);
  const OpenOptions& chosen = one.scan.options;
  const std::string which = !chosen.series.empty() ? chosen.series
                            : chosen.image > 0     ? std::to_string(chosen.image)
                                                   : "";
  return text("{}{}_seg{}", bare_path(one.scan.path).string(), which.empty() ? "" : "_" + which, ending);
}

}  // namespace tessera::io
