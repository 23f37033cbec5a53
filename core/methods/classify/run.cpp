#include "core/methods/classify/run.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/run_components.hpp"
#include "core/methods/accuracy/assessment.hpp"
#include "core/methods/classify/classify.hpp"
#include "core/methods/classify/corrections.hpp"
#include "core/methods/objects/deep.hpp"
#include "core/methods/objects/painting.hpp"
#include "core/methods/objects/task.hpp"
#include "core/task/cache.hpp"

namespace tessera::classify {
namespace {

/// Below this share of the votes, an object is pointed out as a good place for another sample.
constexpr float doubtful_below = 0.5F;

/// An accuracy from fewer objects is uncertain by more than ten points.
constexpr int fewest_to_check = 30;

/// The low end of the 95% interval of a share that was seen in `count` trials (Wilson 1927).
double wilson_lower_bound(double share, double count) {
  const double weight = 1.96 * 1.96 / count;
  return (share + weight / 2 - std::sqrt(weight * (share * (1 - share) + weight / 4))) / (1 + weight);
}

/// How many clicks some samples are, if they are nothing larger. One click may fall on several objects.
std::optional<std::int64_t> clicks_among(const Runs& samples, Extent size) {
  constexpr std::int64_t most_voxels = 25;
  if (voxels_in(samples) > most_voxels * fewest_to_check) return {};
  const std::int64_t marks = std::ssize(components_of(samples, size));
  return voxels_in(samples) <= most_voxels * marks ? std::optional(marks) : std::nullopt;
}

/// The objects of a run, kept so that the next sample need not wait for them.
struct CachedObjects {
  objects::Found found;
  std::vector<Interval> band_ranges;  ///< Of their image, unless a saved model has its own.
  std::shared_ptr<const Cut> cut;  ///< Of any regions that were given. Its address is in the key, so it must live on.
};

std::shared_ptr<const Cut> cut_in(const std::optional<NamedData>& objects) {
  const auto* regions = objects ? std::get_if<Regions>(&objects->data) : nullptr;
  return regions ? regions->cut : nullptr;
}

/// Whether the samples were given to objects one by one, in the window.
bool are_clicked(const Arguments& arguments) {
  return arguments.has("train") && std::get<Labels>(arguments.get<NamedData>("train").data).by_hand;
}

void check_sources(const Arguments& arguments) {
  if (arguments.has("train") && arguments.has("model") && !are_clicked(arguments))
    throw UsageError("give either samples or a model, not both");
  if (arguments.has("objects") && arguments.has("scale")) throw UsageError("give either objects or a scale, not both");
  if (!arguments.has("train") && !arguments.has("model") && !arguments.has("rules"))
    throw UsageError("give samples of two or more classes to train on, a saved model, or rules");
}

void require_two_classes(const std::vector<Sample>& samples, const LabelStyles& legend,
                         std::vector<std::string>& warnings) {
  const std::vector<Label> present = classes_in(samples);
  if (present.size() < 2)
    throw Error(text("all samples on the image are of one class, {}; at least two classes are needed",
                     legend.at(present[0]).name));
  std::vector<std::string> absent;
  for (const auto& [number, style] : legend) {
    if (!std::ranges::binary_search(present, number)) absent.push_back(style.name);
  }
  if (!absent.empty())
    warnings.push_back(text("No sample of {} lies on the image's data, so the map has none.", listed(absent)));
}

/// One run, step by step.
class Classification {
 public:
  Classification(const Request& request, Engines engines, Context& context)
      : request_(request),
        arguments_(request.arguments),
        engines_(engines),
        context_(context),
        image_(request.inputs[0].image()) {}

  TaskResult run() {
    check_sources(arguments_);
    take_model();
    // Wrong samples are named before the slow work.
    const auto training = truth_from("train", arguments_.find<std::string>("field"));
    const auto corrections = truth_from("corrections", {});
    const auto given = arguments_.find<NamedData>("reference");
    const bool is_drawn = given && accuracy::is_drawn_sample(*given);
    const auto reference = is_drawn ? std::nullopt : truth_from("reference", reference_field());
    find_objects();
    const bool learns = training && !arguments_.has("model");
    if (learns) take_samples(*training);
    if (training && are_clicked(arguments_)) correct(*training, false);
    if (corrections) correct(*corrections, learns);
    if (learns) train(!given && !request_.purpose.preview);
    context_.report("Classifying", 0.55);
    verdicts_ = classify_objects(model_, measured_.table(), engines_.voter, context_);
    for (const Sample& sample : corrected_) verdicts_[sample.row] = {sample.class_number, 1};
    if (model_.legend.empty()) throw Error("the rules are empty");
    add_maps();
    if (!request_.purpose.preview && request_.purpose.wants("model"))
      out_.products.push_back({"model", Text{model_text(model_)}});
    is_drawn ? add_estimates(*given) : add_accuracy(reference);
    return out_;
  }

 private:
  void take_model() {
    if (const auto saved = arguments_.find<NamedData>("model")) {
      model_ = read_model(std::get<Text>(saved->data).content);
      image_ = bands_for(model_, image_, out_.warnings);
      if (!model_.settings.scale && !arguments_.has("objects") && !arguments_.has("scale"))
        out_.warnings.emplace_back(
            "The model was made on objects that were given. Give objects that are made in the same way here too.");
    }
    if (objects::asks_for_deep_features(arguments_)) take_deep_features();
    if (const auto scale = arguments_.find<double>("scale")) model_.settings.scale = scale;
    if (const auto rules = arguments_.find<NamedData>("rules")) model_.rules = std::get<Text>(rules->data).content;
  }

  void take_deep_features() {
    if (arguments_.has("model") && !model_.settings.deep)
      throw Error("the model was made without deep features; train it again to use them");
    model_.settings.deep = true;
  }

  std::optional<std::string> reference_field() const {
    return arguments_.find<std::string>(arguments_.has("reference-field") ? "reference-field" : "field");
  }

  std::optional<Truth> truth_from(const char* parameter, const std::optional<std::string>& field) {
    const auto given = arguments_.find<NamedData>(parameter);
    return given ? std::optional(truth_on(image_, *given, field, out_.warnings)) : std::nullopt;
  }

  /// A model brings settings of its own, so its objects are not kept. Each device has its own, or the time of one would
  /// be taken for that of the other.
  CachedObjects found_objects(const std::optional<NamedData>& given) const {
    const bool on_cpu = engines_.objects.device() == Device::cpu;
    CacheKey key(image_);
    key.with(given ? given->image() : Image());
    key.with(text("{} {} {} {}", static_cast<const void*>(cut_in(given).get()), model_.settings.scale.value_or(0),
                  on_cpu, model_.settings.deep));
    if (const auto* named = given ? std::get_if<Labels>(&given->data) : nullptr) {
      for (const auto& [label, style] : named->styles) key.with(text("{} {} {}", label, style.colour, style.name));
    }
    const auto find = [&] {
      return CachedObjects{objects::find_and_measure(image_, given, model_.settings, engines_.objects, context_),
                           arguments_.has("model") ? model_.band_ranges : band_ranges_of(image_), cut_in(given)};
    };
    return cached(arguments_.has("model") ? nullptr : context_.resources.cache, key, find);
  }

  void find_objects() {
    const auto given = arguments_.find<NamedData>("objects");
    const auto [found, band_ranges, cut] = found_objects(given);
    measured_ = found.measured;
    std::ranges::copy(found.warnings, std::back_inserter(out_.warnings));
    if (model_.settings.deep) out_.chosen.set("features", "deep");
    for (const Image& made : {measured_.objects.image, measured_.table().measures, measured_.centres})
      context_.fetch(made);
    if (!given) out_.chosen.set("scale", found.used.scale.value());
    if (arguments_.has("model")) return;
    model_.settings = found.used;
    model_.band_ranges = band_ranges;
    describe_image(model_, image_);
  }

  void take_samples(const Truth& training) {
    model_.legend = training.legend;
    model_.numbered = training.numbered;
    samples_ = samples_of(training, measured_);
    clicks_ = clicks_among(training.runs, image_.size());
  }

  void correct(const Truth& marks, bool teaches) {
    const std::vector<Sample> own = corrections_of(marks, measured_, model_.legend);
    corrected_ = with_corrections(corrected_, own);
    if (teaches) samples_ = with_corrections(samples_, own);
  }

  /// The forests of a cross-validation can grow at the same time.
  void train(bool validates) {
    require_two_classes(samples_, model_.legend, out_.warnings);
    context_.report(model_.settings.deep ? "Learning" : "Growing the forest", 0.4);
    const Model untaught = model_;
    side_by_side({[&] { learn(model_, samples_, measured_.table(), arguments_.get<int>("trees"), context_); },
                  [&] {
                    if (validates)
                      validated_ = cross_validate(untaught, samples_, measured_.table(), unchecked_, context_);
                  }});
  }

  void add_maps() {
    std::vector<Label> classes;
    std::vector<Label> doubtful;
    std::vector<float> confidences;
    for (const auto [number, confidence] : verdicts_) {
      classes.push_back(number);
      confidences.push_back(confidence);
      doubtful.push_back(confidence < doubtful_below + (model_.classes.size() == 2 ? 0.15F : 0) ? 1 : 0);
    }
    const Purpose& purpose = request_.purpose;
    Labels objects = measured_.objects;
    if (purpose.wants("classes"))
      out_.products.push_back({"classes", Labels{objects::painted(objects.image, classes), model_.legend, "Class"}});
    if (purpose.wants("confidence")) {
      Image confidence = objects::painted(objects.image, confidences);
      confidence.metadata().window = {0, 1};
      out_.products.push_back({"confidence", confidence});
    }
    if (purpose.preview)
      out_.products.push_back(
          {"doubtful", Labels{objects::painted(objects.image, doubtful), {{1, {"Doubtful", 0xFFFFFF}}}}});
    if (!purpose.wants("objects")) return;
    objects.image.metadata().attributes = std::make_shared<const AttributeTable>(
        with_verdicts(objects::without_deep_features(measured_.table()), verdicts_, model_.legend));
    out_.products.push_back({"objects", objects});
  }

  void add_accuracy(std::optional<Truth> reference) {
    LabelStyles legend = model_.legend;
    Confusion confusion;
    std::string source;
    if (reference) {
      match_to_legend(*reference, legend, model_.numbered, out_.warnings);
      confusion = check_against(samples_of(*reference, measured_), samples_, verdicts_, out_.warnings);
      source = "the reference";
      if (!confusion.empty()) clicks_.reset();
    }
    if (confusion.empty() && !samples_.empty() && !request_.purpose.preview) {
      context_.report("Checking the accuracy", 0.6);
      confusion = validated_ ? *validated_ : cross_validate(model_, samples_, measured_.table(), unchecked_, context_);
      out_.warnings.insert(out_.warnings.end(), unchecked_.begin(), unchecked_.end());
      source = "cross-validation by blocks";
    }
    Table table = confusion.table(legend);
    set_areas(table, add_coverage(), image_);
    out_.products.push_back({"accuracy", table});
    add_scores(confusion, source);
  }

  /// Random points speak for the whole map, so those on objects that were trained on count too.
  void add_estimates(const NamedData& points) {
    add_coverage();
    std::vector<Label> classes;
    for (const Verdict& verdict : verdicts_) classes.push_back(verdict.class_number);
    ClassMap map = ClassMap::of(Labels{objects::painted(measured_.objects.image, classes), model_.legend});
    map.legend = model_.legend;
    // The samples' field is seldom one that drawn points have.
    auto field = reference_field();
    if (!arguments_.has("reference-field") && !points.image().metadata().attributes->find(field.value_or("")))
      field.reset();
    const accuracy::Assessment found = accuracy::assess(map, points, field, out_.warnings);
    out_.products.insert(out_.products.end(), {{"accuracy", found.accuracy}, {"areas", found.areas}});
    out_.figures.insert(out_.figures.end(), {{"overall_accuracy", found.overall.value},
                                             {"macro_f1", found.macro_f1},
                                             {"accuracy_from", "a stratified random sample"},
                                             {"checked_objects", {}},
                                             {"checked_voxels", found.points},
                                             {"overall_ci95", found.overall.ci95},
                                             {"reliable", found.doubts.empty()},
                                             {"reason", joined(found.doubts, "; ")}});
    out_.summary += "; " + found.summary();
    if (!found.doubts.empty())
      out_.warnings.push_back(text("The estimates are not reliable: {}.", joined(found.doubts, "; ")));
  }

  /// Returns the area that each class has in the map, which shows only one of the objects that overlap.
  std::map<Label, double> add_coverage() {
    const auto measures = measured_.table().measures.samples<float>();
    const auto& covered = measured_.objects.image.metadata().covered;
    std::map<Label, double> areas;
    std::int64_t classified = 0;
    double mapped_voxels = 0;
    for (std::size_t row = 0; row < verdicts_.size(); ++row) {
      if (verdicts_[row].class_number == 0) continue;
      double shown = measures[row];
      if (covered && covered->shapes.contains(row + 1))
        shown -= static_cast<double>(voxels_in(covered->shapes.at(row + 1)));
      areas[verdicts_[row].class_number] += measures[verdicts_.size() + row] * (shown / measures[row]);
      mapped_voxels += shown;
      ++classified;
    }
    if (classified == 0) out_.warnings.emplace_back("No rule holds for any object.");
    const double share = mapped_voxels / static_cast<double>(image_.size().count());
    out_.figures = {{"objects", classified}, {"classes", std::ssize(model_.legend)}, {"mapped_share", share}};
    out_.summary = text("{} objects in {} classes", count_text(classified), areas.size());
    if (share < 0.995) out_.summary += text(", on {:.3g}% of the image", 100 * share);
    const bool chosen_part = arguments_.has("objects") || arguments_.has("mask") || !model_.has_learnt();
    if (share < 0.5 && !chosen_part)
      out_.warnings.push_back(
          text("Only {:.3g}% of the image is mapped, and the areas and the accuracy are of that part alone. The rest "
               "has no data in at least one band, as under the clouds of any date of a stack; a folder of dated files "
               "is mapped whole.",
               100 * share));
    return areas;
  }

  void add_scores(const Confusion& confusion, const std::string& source) {
    for (const char* key : {"overall_accuracy", "macro_f1", "accuracy_from"}) out_.set({key, {}});
    out_.set({"checked_objects", confusion.checked_objects()});
    out_.set({"checked_voxels", confusion.checked_voxels()});
    if (confusion.empty()) return;
    const std::int64_t objects = confusion.checked_objects();
    const auto checked = static_cast<double>(std::min(objects, clicks_.value_or(objects)));
    const double right = confusion.overall_accuracy();
    out_.set({"overall_accuracy", right});
    out_.set({"macro_f1", confusion.macro_f1()});
    out_.set({"accuracy_from", source});
    out_.summary += text("; {:.1f}% right and macro F1 {:.3f} on {} objects, by {}", 100 * right, confusion.macro_f1(),
                         count_text(confusion.checked_objects()), source);
    if (checked < fewest_to_check)
      out_.warnings.push_back(
          text("Only {} {} were checked, which is too few to tell the accuracy: by chance alone it could be as "
               "low as {:.0f}%. Add samples in other places.",
               checked, clicks_.value_or(objects) < objects ? "places" : "objects",
               100 * wilson_lower_bound(right, checked)));
  }

  const Request& request_;
  const Arguments& arguments_;
  Engines engines_;
  Context& context_;
  Image image_;
  Model model_;
  objects::Measured measured_;
  std::vector<Sample> samples_, corrected_;
  std::optional<std::int64_t> clicks_;  ///< If the accuracy rests on those alone.
  std::vector<Verdict> verdicts_;
  std::optional<Confusion> validated_;
  std::vector<std::string> unchecked_;  ///< The warnings of the cross-validation.
  TaskResult out_;
};

}  // namespace

TaskResult run(const Request& request, Engines engines, Context& context) {
  return Classification(request, engines, context).run();
}

}  // namespace tessera::classify
