#pragma once

#include "core/document/workspace.hpp"

namespace tessera::io {

/// Runs that are stored as one array.
struct PackedRuns {
  Runs runs;
};

/// Labels with frames. Each set of runs is stored once, and named by its place among `distinct`.
struct StoredFrames {
  std::vector<PackedRuns> distinct;
  std::vector<int> frames;
  std::map<int, int> keys;
  LabelFrames::Tracking tracking = LabelFrames::Tracking::none;
};

/// A layer as the file holds it: the fields of every kind side by side, and nothing that can be worked out again.
struct StoredLayer {
  enum class Kind : std::uint8_t { image, labels, regions, assigned, strokes, samples };

  std::string name, key, task;
  Kind kind = Kind::image;
  Image image;
  Display display;
  LayerId id = 0, source = 0;
  std::optional<FileSource> origin;
  std::optional<Recording> recording;
  std::optional<HandLabels::Basis> basis;
  std::vector<Seed> seeds;
  std::optional<Rectangle> area;
  std::vector<Measurement> measurements;
  std::vector<double> tightness{0};
  std::optional<LesionRecord> lesions;
  std::optional<std::map<Label, Label>> verdicts;
  std::optional<Affine> linear;  ///< For a displacement.
  LabelStyles styles;
  LayerId measured = 0;  ///< The layer that its statistics are of; 0 for its source.
  std::optional<int> measured_frame;
  std::shared_ptr<const Hierarchy> hierarchy;
  Grouping grouping;
  Image relief;
  Image accepted;
  std::optional<int> accepted_frame;
  std::map<int, Image> also_accepted;  ///< In further frames.
  std::optional<StoredFrames> frames;
  std::optional<int> drawn_frame;
  std::vector<Affine> linear_by_frame;
  std::shared_ptr<const Link> link;
  SegmentAlgorithm making;
  std::uint64_t run = 0, inputs = 0, names = 0, report = 0;
  bool renamed = false;
  LayerId copy_of = 0;
  std::string label_file;
  Label regions = 0;
};

struct StoredWorkspace {
  std::vector<StoredLayer> layers;
  std::map<LayerId, Viewing> viewing;
  std::vector<PastRun> runs;
  LayerId current = 0;
};

StoredWorkspace stored(const Workspace& workspace);

/// With the layers ready to be shown. Throws Error if they do not hang together.
Workspace restored(const StoredWorkspace& stored, const std::stop_token& stop);

}  // namespace tessera::io
