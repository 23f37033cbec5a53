// Where the data of a job comes from, and the options that choose an image in a file.
#pragma once

#include <filesystem>
#include <span>

#include "core/task/data.hpp"

namespace tessera {

struct OpenOptions {
  std::string series{};                        ///< DICOM: a Series Instance UID.
  int image = 0;                               ///< Among those that are found, from 1; 0 leaves the choice open.
  std::optional<int> frame{};                  ///< From 0.
  std::vector<std::string> bands{};            ///< Rasters: names, or numbers from 1.
  std::vector<std::filesystem::path> stack{};  ///< Files whose bands follow; for a scan, other contrasts.
  std::optional<double> no_data{};             ///< Voxels with this value have no data.
  std::filesystem::path names{};               ///< For labels: a table of their names.
  std::string units{};                         ///< "suv" turns PET into standardised uptake values.
  std::string layer{};                         ///< The name of a layer of saved work or of a vector file.
  bool time_axis = false;                      ///< The third axis is time.
  std::string clear{};                         ///< A condition on the bands, without which a voxel has no data.

  // For ultrasound channel data in bare arrays. They overrule what its file says.
  std::string variable{};
  std::optional<double> pitch{}, probe_radius{};       ///< In mm.
  std::optional<double> sampling_rate{}, frequency{};  ///< In MHz.
  std::vector<double> angles{};                        ///< Of plane waves, in degrees.
  std::optional<double> start_time{};                  ///< Of the first sample, in µs after time zero.
  std::string time_zero{};                             ///< "centre" or "first-element".
  std::optional<double> assumed_speed{};               ///< In m/s.

  // These are the reader's business, and no user sets them.
  bool as_labels = false;     ///< Rasters: a colour table is left unapplied.
  bool every_part = false;    ///< Contours in a folder of images are found too, and every level in a GeoPackage.
  std::string flag_prefix{};  ///< What the flags for this file start with, such as "mask-", for messages.

  bool operator==(const OpenOptions&) const = default;
};

/// One of the options that users set. Flags, help, manifests, recipes, reports and Python all come from these.
struct OpenOption {
  template <class... Types>
  using MemberOf = std::variant<Types OpenOptions::*...>;

  std::string name;  ///< The flag without its dashes.
  MemberOf<bool, std::string, int, std::optional<int>, std::optional<double>, std::vector<std::string>,
           std::vector<double>, std::filesystem::path, std::vector<std::filesystem::path>>
      member;
  std::string placeholder, help;
  std::vector<std::string> choices{};
  bool identifies = false;     ///< It tells one image from another, and so means nothing in a different file.
  bool of_recordings = false;  ///< Only commands that take channel data have it.

  /// It needs no value on a command line; elsewhere it takes yes or no.
  bool is_switch() const;
  bool is_list() const;
  bool is_number() const;
  bool names_file() const;

  /// Sets it from text, or adds to a list. Throws UsageError, naming the flag, for text that does not suit it.
  void add(OpenOptions& options, const std::string& spelling) const;
  /// What `add` would have to be given, once each; nothing if it is not set.
  std::vector<std::string> spellings(const OpenOptions& options) const;
  void copy(const OpenOptions& from, OpenOptions& to) const;
};

const std::vector<OpenOption>& open_options();

/// Only those of `options` that describe channel data.
OpenOptions recording_options(const OpenOptions& options);

/// The option of this name, or null.
const OpenOption* open_option(std::string_view name);

/// `options`, with those that are set in `others` in place of its own.
OpenOptions overridden(OpenOptions options, const OpenOptions& others);

/// The options as the command line spells them, each flag followed by one value.
std::vector<std::string> flags_for(const OpenOptions& options);

/// The other way round. Throws UsageError for any other flag or value.
OpenOptions parse_open_options(std::span<const std::string> flags);

/// Throws UsageError, with the reason why it would have no effect, if any option is set.
void refuse_flags(const OpenOptions& options, const std::string& reason);

/// An image in a file.
struct FileSource {
  std::filesystem::path path;
  OpenOptions options{};

  bool operator==(const FileSource&) const = default;
};

/// In a recipe: one of its inputs, an earlier step, or STEP.OUTPUT.
struct StepOutput {};

/// One piece of a job's data: in a file, in memory, or still to come from a recipe.
struct Source {
  std::string name;  ///< What messages and reports call it.
  std::variant<StepOutput, std::filesystem::path, Data> from{};
  OpenOptions options{};  ///< Of data in memory, only the time axis, a frame, no-data and `clear` can be chosen.
  bool reused = false;    ///< Later jobs of the same runner name this file too, and it does not change meanwhile.

  static Source of(FileSource file) { return {file.path, file.path, std::move(file.options)}; }
  static Source of(NamedData named) { return {std::move(named.name), std::move(named.data)}; }

  /// These are null for a source of another kind.
  const std::filesystem::path* file() const { return std::get_if<std::filesystem::path>(&from); }
  const Data* data() const { return std::get_if<Data>(&from); }
};

}  // namespace tessera
