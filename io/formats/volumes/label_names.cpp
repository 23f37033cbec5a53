#include "io/formats/volumes/label_names.hpp"

#include <fstream>
#include <iomanip>
#include <sstream>

#include "core/base/text.hpp"
#include "core/labels/label_sums.hpp"
#include "io/file/destination.hpp"
#include "io/file/side_files.hpp"
#include "io/file/transaction.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/formats/volumes/label_table.hpp"
#include "io/formats/volumes/volumes.hpp"

namespace tessera::io {
namespace {

std::string with_replaced(std::string name, std::string_view unwanted, char instead) {
  std::ranges::replace_if(
      name,
      [&](unsigned char letter) {
        return letter < ' ' || unwanted.find(static_cast<char>(letter)) != std::string_view::npos;
      },
      instead);
  return name;
}

std::optional<SegmentName> segment_in(const std::string& line, bool of_slicer) {
  std::istringstream words{std::string(without_byte_order_mark(line))};
  SegmentName segment;
  std::array<unsigned, 3> colour{};
  words >> segment.label;
  if (of_slicer) words >> segment.name;
  words >> colour[0] >> colour[1] >> colour[2];
  if (std::array<double, 3> looks{}; !of_slicer)
    words >> looks[0] >> looks[1] >> looks[2] >> std::quoted(segment.name, '"', '\0');
  if (!words || segment.label == 0) return {};
  if (of_slicer) segment.name = with_replaced(segment.name, "_", ' ');
  segment.colour = (colour[0] & 0xFF) << 16 | (colour[1] & 0xFF) << 8 | (colour[2] & 0xFF);
  return segment;
}

/// Of ITK-SNAP, or else of Slicer or FreeSurfer.
std::vector<SegmentName> names_in_list(const Path& path) {
  std::vector<SegmentName> segments;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (const auto segment = segment_in(line, line.find('"') == std::string::npos || has_extension(path, ".ctbl")))
      segments.push_back(*segment);
  }
  return segments;
}

/// The other volumes that would be read with an image's `name_tables_of`, such as NAME.nii.gz for NAME.mha.
std::vector<Path> namesakes_of(const Path& image) {
  std::vector<Path> others;
  for (const char* extension : {".nii", ".hdr", ".img", ".nrrd", ".nhdr", ".mha", ".mhd"}) {
    const Path plain = side_file(image, extension);
    others.insert(others.end(), {plain, plain.string() + ".gz"});
  }
  std::erase_if(others, [&](const Path& other) { return other == image || !std::filesystem::exists(other); });
  return others;
}

/// The texts of the two tables, in the order of `name_tables_of`.
std::array<std::string, 2> table_texts(const Labels& labels, const std::vector<Label>& present) {
  std::string snap =
      "# ITK-SNAP label descriptions: number, red, green, blue, opacity, shown, shown in 3D, name\n0 0 0 0 0 0 0 "
      "\"Clear Label\"\n";
  std::string slicer = "# Color table file: number, name, red, green, blue, opacity\n0 Background 0 0 0 0\n";
  for (const Label label : present) {
    const LabelStyle style = labels.style(label);
    const std::string colour = text("{} {} {}", style.colour >> 16, style.colour >> 8 & 0xFF, style.colour & 0xFF);
    snap += text("{} {} 1 1 1 \"{}\"\n", label, colour, with_replaced(style.name, "\"", '\''));
    slicer += text("{} {} {} 255\n", label, with_replaced(style.name, " ", '_'), colour);
  }
  return {snap, slicer};
}

/// As far as such a table can spell them.
bool gives_same_names(const Path& table, const Labels& labels, const std::vector<Label>& present) {
  Segmentation listed;
  listed.segments = names_in_list(table);
  const LabelStyles styles = styles_of(listed);
  const auto spelt = [](const LabelStyle& style) { return with_replaced(style.name, "_\"'", ' '); };
  const auto is_same = [&](Label label) {
    return spelt(style_of(styles, label, labels.noun)) == spelt(labels.style(label));
  };
  return !styles.empty() && std::ranges::all_of(present, is_same);
}

/// NAME.csv, or as in BIDS NAME.tsv.
Path csv_beside(const Path& image) {
  const Path csv = side_file(image, ".csv");
  return std::filesystem::exists(csv) ? csv : side_file(image, ".tsv");
}

/// None if there is no such table.
std::vector<SegmentName> names_in_csv_beside(const Path& path, const Image& image,
                                             std::vector<std::string>& warnings) try {
  const Path table = csv_beside(path);
  if (!std::filesystem::is_regular_file(table) || looks_like_intensities(as_labels(image.frame(0)))) return {};
  return names_in_table(table, image);
} catch (const AmbiguousTable& error) {
  warnings.push_back(text("The labels got no names from {}: {}.", csv_beside(path).filename().string(), error.what()));
  return {};
} catch (const Error&) {
  // Nobody asked for it, and it may be about something else.
  return {};
}

/// Whether the usual tables are another image's, or would become so.
bool needs_private_tables(const Destination& image, bool has_names) {
  const Transaction& transaction = image.transaction();
  const Ownership& ownership = transaction.ownership();
  const auto must_stay = [&](const Path& table) { return !ownership.is_expendable(table.filename()); };
  const auto is_staged = [&](const Path& table) {
    return std::filesystem::exists(transaction.staged(table.filename()));
  };
  const std::vector<Path> usual = name_tables_of(image.path());
  if (std::ranges::any_of(private_name_tables_of(image.path()), must_stay)) return true;
  if (std::ranges::any_of(usual, is_staged)) return true;
  const std::vector<Path> namesakes = namesakes_of(image.path());
  if (std::ranges::any_of(usual, must_stay)) return !namesakes.empty();
  if (!has_names || std::filesystem::exists(usual.at(0))) return false;
  // An input holds the same labels, and a NRRD has room for names of its own.
  const auto would_take_them = [&](const Path& other) {
    return !ownership.is_input(other.filename()) && !is_nrrd_name(other);
  };
  return std::ranges::any_of(namesakes, would_take_them);
}

std::vector<Path> tables_for(const Destination& image, bool has_names) {
  return needs_private_tables(image, has_names) ? private_name_tables_of(image.path()) : name_tables_of(image.path());
}

}  // namespace

void write_label_names(const Labels& labels, const Destination& image) {
  const Ownership& ownership = image.transaction().ownership();
  const bool has_names = !labels.styles.empty();
  const std::vector<Path> tables = tables_for(image, has_names);
  const auto must_stay = [&](const Path& table) { return !ownership.is_expendable(table.filename()); };
  const auto users = std::ranges::find_if(tables, must_stay);
  const Image all_frames = labels.image.frames_as_slices();
  const auto present = [&] { return labels_present(sum_labels(all_frames, all_frames)); };
  if (users != tables.end() && !gives_same_names(*users, labels, present()))
    ownership.require_replaceable(users->filename());

  const bool is_private = tables != name_tables_of(image.path());
  std::vector<std::string> unheard;
  if (!has_names && !is_private && names_in_csv_beside(image.path(), labels.image, unheard).empty()) return;
  const std::array<std::string, 2> texts = table_texts(labels, has_names ? present() : std::vector<Label>());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (!must_stay(tables[i])) write_file(image.companion(tables[i]), {texts.at(i)});
  }
}

void shut_out_label_names(const Image& values, const Destination& image) {
  const auto is_users = [&](const Path& table) {
    return !image.transaction().ownership().is_expendable(table.filename());
  };
  // Tables that the user has put there for this very file are meant to name it.
  if (std::ranges::none_of(tables_for(image, false), is_users)) write_label_names({values}, image);
}

std::vector<SegmentName> read_label_names(const Path& table, const Image& labels) {
  return about_file(table, [&] {
    if (!std::filesystem::is_regular_file(table)) throw Error("there is no such file");
    if (!is_table_name(table)) require_utf8(table);
    std::vector<SegmentName> segments = is_table_name(table) ? names_in_table(table, labels) : names_in_list(table);
    // Excel saves a table with tabs as .txt.
    if (segments.empty() && has_extension(table, ".txt")) segments = names_in_table(table, labels);
    if (segments.empty())
      throw Error("it names no labels; a table needs a column of their numbers, and one with `name` in its title");
    return segments;
  });
}

NamesBeside label_names_beside(const Path& path, const Image& image) {
  NamesBeside names;
  for (const std::vector<Path>& lists : {private_name_tables_of(path), name_tables_of(path)}) {
    for (const Path& list : lists) {
      if (!std::filesystem::is_regular_file(list)) continue;
      names.tables.push_back(list);
      if (names.segments.empty()) names.segments = names_in_list(list);
    }
    if (!names.tables.empty()) return names;
  }
  names.segments = names_in_csv_beside(path, image, names.warnings);
  if (!names.segments.empty()) names.tables.push_back(csv_beside(path));
  return names;
}

}  // namespace tessera::io
