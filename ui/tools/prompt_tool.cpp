#include <QProgressBar>

#include "core/base/text.hpp"
#include "core/image/frames.hpp"
#include "ui/dialogs/models_dialog.hpp"
#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/tools/prompt_accepting.hpp"
#include "ui/tools/prompt_runs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

Prompt click_at(Voxel voxel, bool excludes = false) {
  return {.low = centre_of(voxel), .label = 1, .excludes = excludes};
}

/// Voxels spread over a part of a slice, about half a tile apart, and those nearest its middle first.
std::vector<Voxel> spread_over(Box part) {
  constexpr int apart = 480;
  constexpr int most_along = 3;
  const Voxel middle = part.outer({part.size.x / 2, part.size.y / 2, part.size.z / 2});
  std::vector<Voxel> all{middle};
  const Extent counts{std::min(ceil_div(part.size.x, apart), most_along),
                      std::min(ceil_div(part.size.y, apart), most_along), 1};
  for (int i = 0; i < counts.count(); ++i) {
    const auto place = [&](int axis) {
      const int step = std::min(apart, part.size[axis] / counts[axis]);
      return middle[axis] + (2 * counts.voxel(i)[axis] + 1 - counts[axis]) * step / 2;
    };
    all.push_back({place(0), place(1), middle.z});
  }
  std::ranges::stable_sort(all, {}, [&](Voxel at) { return length(centre_of(at) - centre_of(middle)); });
  return all;
}

class PromptTool : public Tool {
 public:
  PromptTool(const Catalogue& catalogue, Model& model, Editing& editing)
      : Tool(model, {"Prompt", "prompt",
                     "Click an object or drag a box. More clicks add, and with Shift take away. Return accepts; "
                     "Backspace and Esc go back."}),
        editing_(editing),
        runs_(catalogue, model) {
    settling_.setSingleShot(true);
    QObject::connect(&settling_, &QTimer::timeout, &runs_, [this] { look_ahead(); });
    model.redraw.listen(&runs_, [this] { follow_view(); });
    runs_.failed.listen(&runs_, [this](const QString& cause) { fail(cause); });
    runs_.busy_changed.listen(&runs_, [this] { show_state(); });
    runs_.progressed.listen(&runs_, [this](const Progress& progress) { show_progress(progress.fraction); });
  }

  std::optional<Feed> feed() const override {
    const auto arguments = [this] { return taken_.empty() ? Arguments() : taken_.arguments(model()); };
    return Feed{
        .as_made = {}, .button = "Click or box", .layer = {}, .value = {}, .offered = {}, .arguments = arguments};
  }

  QWidget* make_options() override {
    each_new_ =
        make_check("New label each", "Otherwise objects join the current label.", [this](bool) { show_state(); });
    each_new_->setChecked(true);
    each_new_->setFocusPolicy(Qt::TabFocus);
    chooser_ = editing_.make_label_chooser();
    accept_ = make_action(&runs_, "Accept", {}, "Take the outline into My labels (Return).", [this] { confirm(); });
    by_slices_ = make_action(
        &runs_, "Through the slices", {},
        "Follow the object through the volume, and accept it with strokes that you can correct (Shift+Return).",
        [this] { follow("slices"); });
    by_frames_ = make_action(&runs_, "Through the frames", {},
                             "Follow the object through the series, and accept it in every frame.",
                             [this] { follow("frames"); });
    stop_ =
        make_action(&runs_, "Stop", {}, "Stop following it. Nothing is changed (Esc).", [this] { stop_following(); });
    progress_ = new QProgressBar;
    progress_->setMaximum(1000);
    progress_->setTextVisible(false);
    progress_->setFixedWidth(90);
    state_ = make_label({}, "note");
    state_->setObjectName("prompt state");
    state_->setMinimumWidth(state_->fontMetrics().horizontalAdvance("Reading the image..."));
    options_ = make_row({each_new_, chooser_, button(accept_), button(by_slices_), button(by_frames_), progress_,
                         button(stop_), state_});
    show_state();
    return options_;
  }

  void set_active(bool active) override {
    active_ = active;
    seen_.reset();
    if (active && model().source() && objection().isEmpty()) ask_for_model();
    if (!active) runs_.drop_wishes();
  }

  bool busy() const override { return runs_.busy(); }
  bool takes_double_clicks() const override { return true; }

  void hover(const Pointer* pointer) override {
    const bool is_free =
        pointer && taken_.empty() && !following_ && !pressed_ && !has_failed_ && !pointer->view.sight().linked();
    if (!is_free || !can_mark(*pointer) || !lacking().empty()) {
      if (std::exchange(hovering_, false) && taken_.empty()) show({});
      return;
    }
    axis_ = pointer->view.plane().axis();
    hovering_ = true;
    outline({PromptSlice::shown(model(), axis_), {}, {click_at(pointer->voxel)}});
  }

  void press(const Pointer& pointer) override {
    if (!objection().isEmpty()) return model().said(Severity::hint, objection());
    if (following_ || ask_for_model()) return;
    has_failed_ = false;
    axis_ = pointer.view.plane().axis();
    const bool excludes = pointer.modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
    pressed_ = {pointer.position, pointer.voxel, excludes, can_mark(pointer)};
    model().select({});
    editing_.feeding(description().name);
  }

  void drag(const Pointer& pointer) override {
    if (!pressed_ || (!pressed_->is_box && QLineF(pressed_->position, pointer.position).length() < 6)) return;
    pressed_->is_box = true;
    const Extent size = model().source()->image.size();
    const PromptSlice in = PromptSlice::shown(model(), axis_);
    Prompt box{.low = {}, .high = Vec3(), .label = 1};
    for (int axis = 0; axis < 3; ++axis) {
      const auto inside = [&](Voxel at) {
        return axis == in.axis ? in.slice : std::clamp(at[axis], 0, size[axis] - 1);
      };
      box.low[axis] = std::min(inside(pressed_->voxel), inside(pointer.voxel));
      (*box.high)[axis] = std::max(inside(pressed_->voxel), inside(pointer.voxel)) + 1;
    }
    take({in, {box}, {}});
  }

  void release() override {
    const std::optional<Press> press = std::exchange(pressed_, std::nullopt);
    if (!press || press->is_box || !press->is_on_data || !model().source()) return;
    const PromptSlice in = PromptSlice::shown(model(), axis_);
    PromptMarks marks = taken_.in == in ? taken_ : PromptMarks{in};
    if (marks.empty() && press->excludes)
      return model().said(Severity::hint, "Click in the object first. Shift then takes parts away.");
    marks.points.push_back(click_at(press->voxel, press->excludes));
    take(marks);
  }

  bool take_key(int key, Qt::KeyboardModifiers modifiers) override {
    const bool follows = (key == Qt::Key_Return || key == Qt::Key_Enter) && modifiers.testFlag(Qt::ShiftModifier);
    if (follows) (by_slices_->isVisible() ? by_slices_ : by_frames_->isVisible() ? by_frames_ : accept_)->trigger();
    if (key == Qt::Key_Escape) following_ ? stop_following() : take({});
    // With nothing to undo, that key comes here.
    const bool goes_back = key == Qt::Key_Backspace || (key == Qt::Key_Z && modifiers == Qt::ControlModifier);
    if (goes_back) take_back();
    return follows || goes_back || key == Qt::Key_Escape;
  }

  bool take_back() override {
    if (taken_.empty()) return false;
    PromptMarks fewer = taken_;
    (fewer.points.empty() ? fewer.boxes : fewer.points).pop_back();
    take(fewer);
    return true;
  }

  /// An outline that is still being worked out is accepted when it comes, and the next object can begin meanwhile.
  void confirm() override {
    if (taken_.empty()) return model().said(Severity::hint, "Click an object first, or drag a box around it.");
    const PromptAccepting accepting(model(), editing_, taken_.in, each_new_->isChecked());
    if (outline_ && outline_->marks() == taken_ && !runs_.has_orders()) {
      accepting.take_outline(outline_->runs());
    } else {
      const Image grid = model().source()->image;
      order("none", [=, marks = taken_](const TaskResult& result) {
        accepting.take_outline(PromptOutline(marks, result.voxels("labels"), grid).runs());
      });
    }
    start_again();
  }

  void draw(QPainter& painter, const SliceView& view) const override {
    const auto is_in_view = [&](const PromptSlice& in) {
      return in.axis == view.plane().axis() && in.is_shown(model()) && !model().navigation.turn() &&
             !view.sight().linked();
    };
    const Image& grid = model().source()->image;
    if (outline_ && is_in_view(outline_->marks().in))
      outline_->draw(painter, view, grid, QColor(0x3FE0F0), !taken_.empty());
    if (!taken_.empty() && is_in_view(taken_.in)) taken_.draw(painter, view, grid);
    for (const PromptMarks& marks : ordered_) {
      if (is_in_view(marks.in)) marks.draw(painter, view, grid);
    }
  }

 private:
  struct Press {
    QPointF position;
    Voxel voxel;
    bool excludes = false, is_on_data = false, is_box = false;
  };

  QWidget* button(QAction* action) {
    QWidget* own = button_for(action);
    own->setFocusPolicy(Qt::TabFocus);
    QObject::connect(action, &QAction::visibleChanged, own, [=] { own->setVisible(action->isVisible()); });
    return own;
  }

  QString objection() const {
    if (model().source()->is_overview()) return "This is an overview. Zoom in and use File > Open the part in view.";
    if (model().source()->marks().recording) return "Channel data takes no labels.";
    return model().navigation.turn() ? "Prompts follow the stored slices. Press R to go back to them." : "";
  }

  bool can_mark(const Pointer& pointer) const {
    const PromptSlice in = PromptSlice::shown(model(), pointer.view.plane().axis());
    const Image frame = frame_for(model().document.find(in.layer)->image, in.frame);
    return objection().isEmpty() && frame.size().contains(pointer.voxel) &&
           has_value(frame.view().at(frame.size().offset(pointer.voxel)));
  }

  std::vector<std::string> lacking() const {
    return missing_models(runs_.task(), {{{{}, model().source()->image}}, {}});
  }

  /// Returns whether it had to.
  bool ask_for_model() {
    const std::vector<std::string> names = lacking();
    if (!names.empty()) ask_for_models(options_->window(), names, [this] { look_ahead(); });
    return !names.empty();
  }

  void take(PromptMarks marks) {
    taken_ = std::move(marks);
    if (taken_.empty()) return show({});
    outline(taken_);
    model().redraw();
  }

  void show(std::optional<PromptOutline> outline) {
    outline_ = std::move(outline);
    model().redraw();
  }

  void outline(const PromptMarks& marks) {
    runs_.wish(marks.request(model()), [this, marks](const Outcome& outcome) {
      const bool is_wanted = taken_.empty() ? hovering_ : marks.in == taken_.in;
      if (!is_wanted || !model().document.find(marks.in.layer)) return;
      tell_of_device(outcome);
      show(PromptOutline(marks, outcome.result.voxels("labels"), model().document.find(marks.in.layer)->image));
    });
  }

  /// Why a GPU that is there was not used is said once.
  void tell_of_device(const Outcome& outcome) {
    const Run& run = outcome.runs.at(0);
    timing_ = qt(text("{} {}", run.device == Device::gpu ? "GPU" : "CPU", duration_text(run.timing.total_ms)));
    for (const std::string& warning : outcome.result.warnings) {
      if (warning.find("CPU ran") != std::string::npos && std::exchange(told_, warning) != warning)
        model().said(Severity::warning, qt(warning));
    }
  }

  void fail(const QString& cause) {
    // The pointer would bring the same failure again and again.
    has_failed_ = true;
    model().said(Severity::error, "No outline could be found: " + cause);
  }

  void start_again() {
    hovering_ = false;
    take({});
  }

  /// Has the marks worked out for good. They stay in sight until that is done.
  void order(const std::string& through, const std::function<void(const TaskResult&)>& done) {
    ordered_.push_back(taken_);
    runs_.order(taken_.request(model(), through), [this, done, marks = taken_](const Outcome& outcome) {
      std::erase(ordered_, marks);
      tell_of_device(outcome);
      done(outcome.result);
    });
  }

  void follow(const std::string& through) {
    if (taken_.empty()) return model().said(Severity::hint, "Drag a box around the object first, where it is large.");
    runs_.drop_wishes();
    const PromptAccepting accepting(model(), editing_, taken_.in, each_new_->isChecked());
    order(through, [this, accepting](const TaskResult& result) {
      accepting.take_followed(result);
      for (const std::string& warning : result.warnings) {
        if (warning != told_) model().said(Severity::warning, qt(warning).replace("Object 1", "The object"));
      }
    });
    following_ = true;
    show_progress(0);
    start_again();
  }

  /// The marks come back, to be changed or followed again.
  void stop_following() {
    if (ordered_.empty()) return;
    const PromptMarks last = ordered_.back();
    runs_.cancel_orders();
    if (const Layer* layer = model().document.find(last.in.layer); layer && layer->opened_id() == model().source_id())
      take(last);
  }

  void show_progress(double fraction) {
    progress_->setValue(qRound(1000 * fraction));
    if (following_ && !active_)
      model().said(Severity::hint,
                   qt(text("Following the object: {:.0f}%. The Prompt tool can stop that.", 100 * fraction)));
  }

  /// Marks go with their image, and a view that has come to rest is worth its embeddings.
  void follow_view() {
    if (const Layer* layer = model().document.find(taken_.in.layer);
        !taken_.empty() && (!layer || layer->opened_id() != model().source_id())) {
      taken_ = {};
      outline_.reset();
    }
    show_state();
    if (!active_ || !model().source()) return;
    if (model().source()->image.size().z == 1) axis_ = 2;
    const std::pair view(PromptSlice::shown(model(), axis_), model().navigation.area_in_view());
    if (std::exchange(seen_, view) != view) settling_.start(60);
  }

  void look_ahead() {
    if (!active_ || following_ || !model().source() || !objection().isEmpty() || !lacking().empty()) return;
    const PromptSlice in = PromptSlice::shown(model(), axis_);
    const Extent size = model().source()->image.size();
    const auto area = model().navigation.area_in_view();
    const std::vector<Voxel> places =
        size.z == 1 && area ? spread_over(box_of(*area, size)) : std::vector{model().navigation.cursor()};
    std::vector<Request> requests;
    // A box needs no data under it, and a small one never reaches into a coarser tile.
    for (const Voxel at : places)
      requests.push_back(
          PromptMarks{in, {{.low = centre_of(at), .high = centre_of(at) + Vec3{1, 1, 1}, .label = 1}}}.request(
              model()));
    runs_.look_ahead(std::move(requests));
  }

  void show_state() {
    if (!options_) return;
    if (!runs_.has_orders()) following_ = false;
    if (!runs_.has_orders() && !std::exchange(ordered_, {}).empty()) model().redraw();
    const Layer* source = model().source();
    chooser_->setVisible(!each_new_->isChecked());
    by_slices_->setVisible(source && source->image.size().z > 1 && !following_);
    by_frames_->setVisible(source && source->image.frames() > 1 && !following_);
    for (QAction* action : {accept_, by_slices_, by_frames_}) action->setEnabled(!taken_.empty() && !following_);
    stop_->setVisible(following_);
    progress_->setVisible(following_);
    state_->setText(following_ ? "Following..." : runs_.busy() && !outline_ ? "Reading the image..." : timing_);
  }

  Editing& editing_;
  PromptMarks taken_;
  std::vector<PromptMarks> ordered_;      ///< Accepted, and not yet worked out.
  std::optional<PromptOutline> outline_;  ///< Of those marks, or without any of the pointer.
  std::optional<Press> pressed_;
  int axis_ = 2;  ///< Across the view that the pointer was last in.
  std::optional<std::pair<PromptSlice, std::optional<Rectangle>>> seen_;
  bool active_ = false, hovering_ = false, following_ = false, has_failed_ = false;
  std::string told_;
  QString timing_;

  QWidget *options_ = nullptr, *chooser_ = nullptr;
  QCheckBox* each_new_ = nullptr;
  QAction *accept_ = nullptr, *by_slices_ = nullptr, *by_frames_ = nullptr, *stop_ = nullptr;
  QProgressBar* progress_ = nullptr;
  QLabel* state_ = nullptr;
  QTimer settling_;
  PromptRuns runs_;
};

}  // namespace

std::unique_ptr<Tool> prompt_tool(const Catalogue& catalogue, Model& model, Editing& editing) {
  return std::make_unique<PromptTool>(catalogue, model, editing);
}

}  // namespace tessera::ui
