#include "ui/workflows/cases.hpp"

#include <QSettings>
#include <QTimer>

#include "ui/dialogs/file_dialogs.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/carry_over.hpp"

namespace tessera::ui {
namespace {

const QString open_list_key = "cases/open", label_key = "cases/label";

QString position_key(const io::CaseList& list) {
  return "cases/position " + QString::number(qHash(qt(list.origin)), 16);
}

/// Whether it has more than the case's files hold.
bool has_other_work(const std::vector<const Layer*>& family) {
  const Opened& marks = family.front()->marks();
  return !marks.seeds.empty() || !marks.measurements.empty() || std::ranges::any_of(family, [](const Layer* layer) {
    return !layer->origin.file && layer->label_file().empty();
  });
}

}  // namespace

Cases::Cases(const Catalogue& catalogue, Model& model, Files& files, Opening& opening, LabelSaving& saving,
             Editing& editing, QWidget* window)
    : catalogue_(catalogue), model_(model), files_(files), saving_(saving), editing_(editing), window_(window) {
  const auto action = [this](const QString& title, const QString& key, const QString& help,
                             const std::function<void()>& work) { return make_action(this, title, key, help, work); };
  next = action("Save and go to the &next case", "J", "Save this case, and show the next.", [this] { step(1); });
  previous = action("Save and go to the &previous case", "Shift+J", "Save this case, and show the one before.",
                    [this] { step(-1); });
  accept = action("&Accept the case", "Y", "Mark it as accepted, save it, and show the next.",
                  [this] { judge("accepted"); });
  reject = action("&Reject the case", "Shift+Y", "Mark it as rejected, save it, and show the next.",
                  [this] { judge("rejected"); });
  close_list = action("&Close the list", {}, "Save the case on show, and close it with its list.", [this] { shut(); });
  opening.cases_found.listen(this, [this](const io::CaseList& list, const io::Reviews& reviews) {
    take_list(list, reviews);
    go_to(position_);
  });
  model.report_failures(saving.jobs(), "The review was not saved: ");
  model.follow(Change::current, this, [this] {
    std::erase_if(open_, [this](const auto& entry) { return !model_.document.find(entry.second.source); });
    enable_actions();
  });
  model.follow(Change::selection | Change::history, this, [this, noted = Label()]() mutable {
    const Label label = shown() ? editing_.current_label() : 0;
    if (label != 0 && std::exchange(noted, label) != label) QSettings().setValue(label_key, label);
  });
}

void Cases::ask_to_open() {
  ask_for_files(window_, "Open a folder of cases or of results", QFileDialog::Directory, {},
                [this](const QStringList& paths) { open(paths.at(0)); });
}

void Cases::ask_to_open_manifest() {
  ask_for_files(window_, "Open a table of cases", QFileDialog::ExistingFile, {"Tables (*.csv *.tsv *.xlsx *.ods)"},
                [this](const QStringList& paths) { open(paths.at(0)); });
}

void Cases::open(const QString& path, const std::function<void()>& then) {
  files_.jobs().start([=, this](Context& context) {
    context.report("Looking for cases", 0);
    const io::CaseList list = io::find_cases(path_of(path), catalogue_.tasks, context);
    return [=, this, reviews = io::read_reviews(list.reviews)] {
      take_list(list, reviews);
      then ? then() : go_to(position_);
    };
  });
}

void Cases::take_list(const io::CaseList& list, const io::Reviews& reviews) {
  shut();
  list_ = std::make_shared<io::CaseList>(list);
  reviews_ = reviews;
  loading_ = std::make_unique<CaseLoading>(std::make_shared<const io::CaseList>(list));
  loading_->ready.listen(this, [this](int) { show_if_ready(); });
  loading_->pictured.listen(this, [this](int index) { case_changed(index); });
  loading_->failed.listen(this, [this](int index, const QString& cause) {
    problems_[index] = cause;
    if (awaited_ == index) {
      awaited_.reset();
      model_.said(Severity::error, qt(list_->cases[index].name) + " cannot be opened: " + cause);
    }
    enable_actions();
    case_changed(index);
  });
  const QString origin = QFile::decodeName(list.origin.c_str());
  const auto last =
      std::ranges::find(list.cases, QSettings().value(position_key(list)).toString().toStdString(), &io::Case::key);
  position_ = last != list.cases.end() ? static_cast<int>(last - list.cases.begin()) : neighbour(-1, 1).value_or(0);
  QSettings().setValue(open_list_key, origin);
  files_.remember(origin);
  enable_actions();
  list_changed();
}

void Cases::forget_list() { QSettings().remove(open_list_key); }

void Cases::shut() {
  if (!list_) return;
  leaving();
  settling_ = false;
  for (const auto& [index, one] : std::map(open_)) {
    // The list will be gone by the time that it is saved.
    const LayerId source = one.source;
    save(index, [this, source] {
      if (!case_of(source) && files_.is_stored(source)) model_.close(source);
    });
  }
  open_.clear();
  problems_.clear();
  awaited_.reset();
  loading_.reset();
  list_.reset();
  forget_list();
  enable_actions();
  list_changed();
}

std::optional<int> Cases::case_of(LayerId source) const {
  const auto found = std::ranges::find(open_, source, [](const auto& entry) { return entry.second.source; });
  return found == open_.end() ? std::nullopt : std::optional(found->first);
}

io::Review Cases::review(int index) const {
  const io::Case& one = list_->cases.at(index);
  return (reviews_.contains(one.key) ? reviews_.at(one.key) : io::Review()).of_run(one.run);
}

void Cases::enable_actions() {
  for (QAction* action : {next, previous, close_list}) action->setEnabled(list_ != nullptr);
  for (QAction* action : {accept, reject}) action->setEnabled(shown() && !awaited_);
}

std::optional<int> Cases::neighbour(int index, int by) const {
  for (index += by; index >= 0 && index < std::ssize(list_->cases); index += by) {
    if (!list_->cases[index].scan.path.empty()) return index;
  }
  return {};
}

void Cases::step(int by) {
  if (model_.document.in_gesture()) return;
  direction_ = by;
  if (const auto other = neighbour(position_, by)) return go_to(*other);
  const QString end = by > 0 ? "This is the last case." : "This is the first case.";
  model_.said(Severity::hint, end);
  if (shown()) save(*shown(), [=, this] { model_.said(Severity::hint, "Saved. " + end); });
}

void Cases::judge(const char* verdict) {
  if (!shown() || awaited_ || model_.document.in_gesture()) return;
  position_ = *shown();
  change_review(position_, [verdict](io::Review& review) { review.verdict = verdict; });
  step(1);
}

void Cases::set_note(int index, const QString& note) {
  if (qt(review(index).note) != note)
    change_review(index, [note](io::Review& review) { review.note = note.toStdString(); });
}

void Cases::change_review(int index, const std::function<void(io::Review&)>& change) {
  const io::Case& one = list_->cases.at(index);
  const auto change_current = [change, run = one.run](io::Review& review) {
    review = review.of_run(run);
    change(review);
  };
  change_current(reviews_[one.key]);
  saving_.jobs().start([change_current, file = list_->reviews, key = one.key](Context&) {
    io::change_review(file, key, change_current);
    return Jobs::Delivery();
  });
  case_changed(index);
}

void Cases::go_to(int index) {
  if (model_.document.in_gesture()) return;
  leaving();
  position_ = index;
  awaited_.reset();
  if (open_.contains(index)) {
    model_.successor = open_.at(index).source;
    if (shown() != index) model_.make_current(model_.successor);
    return arrive(index);
  }
  awaited_ = index;
  loading_->prepare(index, model_.preferences().pet_in_suv);
  show_if_ready();
  // The edits need not wait for the next case.
  if (awaited_ && shown()) save(*shown());
  enable_actions();
  case_changed(index);
}

void Cases::show_if_ready() {
  if (!awaited_) return;
  // A stroke that is under way belongs to the case on show.
  if (model_.document.in_gesture()) return QTimer::singleShot(50, this, [this] { show_if_ready(); });
  if (auto work = loading_->take(*awaited_)) show(std::exchange(awaited_, {}).value(), std::move(*work));
}

void Cases::show(int index, Workspace work) {
  Layer& scan = work.layers.front();
  apply_preferences(scan, model_.preferences());
  const Display usual = scan.display;
  const std::vector<std::string> warnings = scan.image.metadata().warnings;
  const auto before = shown();
  if (before) carry_look(model_.family(), open_.at(*before).usual, work);
  const Label painted = before ? editing_.current_label() : 0;
  const Label label = carry_label(painted, painted != 0 ? model_.assigned()->styles() : LabelStyles(), work);
  model_.successor = before ? model_.document.next_id() : 0;
  const LayerId source = model_.add(std::move(work)).at(0);
  open_[index] = {source, usual};
  problems_.erase(index);
  for (const Layer* layer : model_.document.family(source)) {
    files_.stored().note(*layer);
    files_.protect(*layer);
  }
  if (label != 0) editing_.choose_label(label);
  model_.moved_on();
  model_.warn_of(warnings, list_->cases[index].name + ": ");
  arrive(index);
}

void Cases::arrive(int index) {
  QSettings().setValue(position_key(*list_), qt(list_->cases[index].key));
  enable_actions();
  case_changed(index);
  // Saving and reading take every core, so the picture comes first.
  QTimer::singleShot(30, loading_.get(), [this] {
    for (const auto& entry : std::map(open_)) {
      if (entry.first != position_ && entry.first != shown() && !problems_.contains(entry.first)) leave(entry.first);
    }
    const auto ahead = neighbour(position_, direction_);
    if (ahead && !awaited_ && !open_.contains(*ahead)) loading_->prepare(*ahead, model_.preferences().pet_in_suv);
    settling_ = false;
  });
  settling_ = true;
}

void Cases::leave(int index) {
  const LayerId source = open_.at(index).source;
  if (model_.document.last_edit(source) > 0) loading_->draw_thumbnail(index, model_.document.family(source));
  save(index, [this, source] {
    const auto own = case_of(source);
    const bool is_in_use = !own || own == shown() || own == position_ || model_.document.in_gesture();
    if (is_in_use || open_.at(*own).saved != model_.document.last_edit(source)) return;
    open_.erase(*own);
    model_.close(source);
  });
}

void Cases::label_from_result(LayerId source) {
  const Layer* own = model_.document.assigned(source);
  if (!own || own->origin.file || !labels_present(own->statistics().sums).empty()) return;
  const Layer* result = topmost(model_.document.family(source), [](const Layer& layer) {
    return layer.is_plain_labels() && layer.display.visible && !layer.display.outline && !layer.origin.file;
  });
  const std::vector<Label> present = result ? labels_present(result->statistics().sums) : std::vector<Label>();
  if (!present.empty() && present.back() <= max_seed_label) HandEdits(model_.document, source).adopt(result->id);
}

void Cases::save(int index, const std::function<void()>& then) {
  const LayerId source = open_.at(index).source;
  if (!model_.document.find(source)) return;
  if (open_.at(index).saved != model_.document.last_edit(source)) label_from_result(source);
  const std::uint64_t edit = model_.document.last_edit(source);
  const io::Case& one = list_->cases[index];
  const io::Path work_file = list_->work_file(one);
  const bool needs_work_file =
      open_.at(index).saved != edit && (has_other_work(model_.document.family(source)) || exists(work_file));
  saving_.save(source, needs_work_file ? work_file : io::Path(),
               [=, this, list = list_](const LabelSaving::Outcome& outcome) {
                 const auto mark = [run = one.run](io::Review& review) {
                   review = review.of_run(run);
                   review.corrected = true;
                 };
                 if (outcome.changed && list != list_)
                   saving_.jobs().start(
                       [=](Context&) { return (io::change_review(list->reviews, one.key, mark), Jobs::Delivery()); });
                 if (list == list_) {
                   if (outcome.changed) change_review(index, mark);
                   outcome.failure.isEmpty() ? void(problems_.erase(index))
                                             : void(problems_[index] = "Not saved: " + outcome.failure);
                   if (outcome.failure.isEmpty() && case_of(source)) open_.at(index).saved = edit;
                   case_changed(index);
                 }
                 if (outcome.failure.isEmpty() && then) then();
               });
}

void Cases::take_restored(const std::vector<LayerId>& sources) {
  const auto take = [this, sources, label = QSettings().value(label_key).toUInt()] {
    for (const LayerId source : sources) {
      const Layer* scan = model_.document.find(source);
      const auto is_it = [&](const io::Case& one) {
        return scan && scan->origin.file && scan->name == one.name && scan->origin.file->path == one.scan.path;
      };
      const auto found = std::ranges::find_if(list_->cases, is_it);
      if (found == list_->cases.end()) continue;
      const int index = static_cast<int>(found - list_->cases.begin());
      const LayerId twin = open_.contains(index) ? open_.at(index).source : 0;
      open_[index] = {source, scan->display, UINT64_MAX};
      if (twin != 0 && files_.is_stored(twin)) model_.close(twin);
    }
    go_to(shown().value_or(position_));
    if (shown() && model_.assigned() && model_.assigned()->styles().contains(label)) editing_.choose_label(label);
  };
  const QString path = QSettings().value(open_list_key).toString();
  if (list_) {
    take();
  } else if (!path.isEmpty()) {
    open(path, take);
  }
}

}  // namespace tessera::ui
