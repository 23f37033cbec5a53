#include "core/methods/prompt/objects.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/prompt/listed.hpp"

namespace tessera::prompt {
namespace {

/// The axis along which a box is one voxel thick, or else the usual one.
int axis_across(const Prompt& box, int usual, Extent size) {
  const auto is_thin = [&](int axis) { return box.high.value()[axis] - box.low[axis] <= 1; };
  if (size.z == 1 || is_thin(usual)) return usual;
  return is_thin(2) ? 2 : is_thin(1) ? 1 : is_thin(0) ? 0 : usual;
}

/// Gathers the prompts of one object, of which any box comes first.
class Gatherer {
 public:
  Gatherer(const Image& image, Marks start) : image_(image), size_(image.size()), marks_(std::move(start)) {}

  void add(Prompt prompt) {
    if (size_.z > 1 && !prompt.names_slice) refuse("needs its slice K, since the image is a volume");
    if (size_.z == 1) take_frame(prompt);
    prompt.high ? add_box(prompt, *prompt.high) : add_click(prompt);
    is_first_ = false;
  }

  Marks finish() const {
    if (!marks_.box && std::ranges::all_of(marks_.clicks, &Click::excludes)) refuse("has only points that exclude");
    return marks_;
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const { throw Error(text("object {} {}", marks_.label, fault)); }

  [[noreturn]] void refuse_place() const {
    refuse(text("is marked outside the image, whose size is {}; places count in its pixels, from 0", size_text(size_)));
  }

  /// In a series of 2D images, K is the frame.
  void take_frame(Prompt& prompt) {
    const int frame = prompt.low.z == 0 ? marks_.frame : static_cast<int>(std::clamp(prompt.low.z, -1.0, 1e9));
    if (frame < 0 || frame >= image_.frames())
      refuse(text("is marked in slice or frame {:g}, and the image has only {}", prompt.low.z, image_.frames()));
    if (!is_first_ && frame != marks_.frame) refuse("is marked in several frames; give each object's prompts in one");
    marks_.frame = frame;
    marks_.across = 2;
    prompt.low.z = 0;
    if (prompt.high) prompt.high->z = 1;
  }

  void add_box(const Prompt& box, Vec3 high) {
    if (marks_.box) refuse("has two boxes; give each a label of its own");
    Vec3 low = box.low;
    marks_.across = axis_across(box, marks_.across, size_);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::max(low[axis], 0.0);
      high[axis] = std::min<double>(high[axis], size_[axis]);
      if (low[axis] >= high[axis]) refuse_place();
    }
    const Interval slices{low[marks_.across], high[marks_.across]};
    marks_.slice = static_cast<int>((slices.low + slices.high) / 2);
    if (slices.high - slices.low > 1) marks_.reach = {slices.low, slices.high - 1};
    marks_.box = {low, high};
  }

  void add_click(const Prompt& point) {
    const Voxel at = nearest_voxel(point.low);
    if (!size_.contains(at)) refuse_place();
    if (!point.excludes && !has_value(image_.frame(marks_.frame).view().at(size_.offset(at))))
      refuse("is marked where there is no data");
    if (is_first_) marks_.slice = at[marks_.across];
    if (at[marks_.across] != marks_.slice) refuse("is marked in several slices; give each object's prompts in one");
    marks_.clicks.push_back({point.low + Vec3{0.5, 0.5, 0.5}, point.excludes});
  }

  const Image& image_;
  Extent size_;
  Marks marks_;
  bool is_first_ = true;
};

int usual_axis(const Arguments& arguments) { return arguments.get<std::string>("across").at(0) - 'i'; }

/// Those that have no label get the next.
Listed all_prompts(const Image& image, const Arguments& arguments) {
  std::vector<Prompt> typed;
  for (const char* flag : {"point", "box"})
    std::ranges::copy(arguments.find<std::vector<Prompt>>(flag).value_or(std::vector<Prompt>()),
                      std::back_inserter(typed));
  const auto file = arguments.find<NamedData>("prompts");
  if (file && !typed.empty()) throw UsageError("give either points and boxes or a file of prompts, not both");
  Listed all = file ? prompts_in(*file, image, usual_axis(arguments)) : Listed{typed, {}};
  if (all.prompts.empty()) throw UsageError("mark an object first, with a point or a box");
  for (int last = last_label(all.prompts); Prompt& prompt : all.prompts) {
    if (prompt.label == 0) prompt.label = ++last;
  }
  return all;
}

}  // namespace

std::vector<Marks> marks_on(const Image& image, const Arguments& arguments) {
  const int frame = arguments.find<int>("start-frame").value_or(0);
  if (frame >= image.frames())
    throw Error(text("there is no frame {}: they run from 0 to {}", frame, image.frames() - 1));
  Listed all = all_prompts(image, arguments);
  std::ranges::stable_partition(all.prompts, [](const Prompt& prompt) { return prompt.high.has_value(); });
  std::map<Label, Gatherer> by_label;
  for (const Prompt& prompt : all.prompts) {
    const auto label = static_cast<Label>(prompt.label);
    const Marks start{label, style_of(all.styles, label, "Object"), frame, usual_axis(arguments)};
    by_label.try_emplace(label, image, start).first->second.add(prompt);
  }
  std::vector<Marks> objects;
  for (const auto& entry : by_label) objects.push_back(entry.second.finish());
  return objects;
}

}  // namespace tessera::prompt
