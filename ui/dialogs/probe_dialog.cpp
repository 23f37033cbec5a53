#include "ui/dialogs/probe_dialog.hpp"

#include <QFormLayout>
#include <QSettings>
#include <QTimer>

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/formats/ultrasound/bare_recording.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/jobs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int picture_side = 420;

struct ProbeField {
  const char *option, *title, *usual;
};

constexpr std::array<ProbeField, 7> typed_fields{{{"pitch", "Pitch (mm)", ""},
                                                  {"probe-radius", "Probe's radius (mm)", "flat"},
                                                  {"sampling-rate", "Sampling rate (MHz)", ""},
                                                  {"frequency", "Frequency (MHz)", "measured"},
                                                  {"angles", "Angles (degrees)", "each element in turn"},
                                                  {"assumed-speed", "Assumed speed (m/s)", "1540"},
                                                  {"start-time", "First sample at (µs)", "0"}}};

/// By their names; each is a list of flags.
QVariantMap stored_probes() { return QSettings().value("probes").toMap(); }

class ProbeForm : public QWidget {
 public:
  ProbeForm(io::Path file, io::Arrays arrays)
      : file_(std::move(file)),
        arrays_(std::move(arrays)),
        name_(make_choice(stored_probes().keys(),
                          "Choose a probe that you have kept, or type a name to keep these values under.",
                          [this](int) { take_probe(name_->currentText()); })),
        variable_(make_choice(qt_list(io::sample_arrays(arrays_)), qt(open_option("variable")->help),
                              [this](int) { changed(); })),
        time_zero_(make_choice({"", "The probe's centre fires", "The earliest element fires"},
                               qt(open_option("time-zero")->help), [this](int) { edited(); })),
        picture_(new QLabel),
        remark_(make_paragraph()) {
    name_->setEditable(true);
    name_->setInsertPolicy(QComboBox::NoInsert);
    name_->setCompleter(nullptr);
    name_->lineEdit()->setPlaceholderText("a name, to keep it");
    connect(name_->lineEdit(), &QLineEdit::textEdited, this, [this] { is_as_kept_ = false; });
    lay_out();
    typing_.setSingleShot(true);
    connect(&typing_, &QTimer::timeout, this, &ProbeForm::refresh);
    jobs_.failed.listen(this, [this](const QString& cause) { conclude({}, cause + "."); });
    offer_last_probe();
  }

  /// Whether the answers make a picture.
  Signal<bool> validated;

  /// Throws UsageError for a number that is misspelt.
  OpenOptions answers() const {
    OpenOptions options;
    if (variable_->count() > 1) options.variable = variable_->currentText().toStdString();
    options.time_zero = std::array{"", "centre", "first-element"}.at(time_zero_->currentIndex());
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const QString typed = lines_[i]->text().remove(' ');
      if (!typed.isEmpty()) open_option(typed_fields[i].option)->add(options, typed.toStdString());
    }
    return options;
  }

  void keep_probe() const {
    const QString name = name_->currentText().trimmed();
    if (name.isEmpty()) return;
    QSettings().setValue("last probe", name);
    OpenOptions probe = answers();
    probe.variable.clear();
    QVariantMap all = stored_probes();
    all[name] = qt_list(flags_for(probe));
    QSettings().setValue("probes", all);
  }

 private:
  void lay_out() {
    auto* fields = new QWidget;
    auto* form = flush_layout<QFormLayout>(fields);
    const auto add = [&](const QString& title, const char* name, QWidget* field) {
      field->setObjectName(name);
      form->addRow(title, field);
    };
    add("Probe", "probe", name_);
    add("Samples", "variable", variable_);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      lines_[i] = make_line(typed_fields[i].option, {}, qt(open_option(typed_fields[i].option)->help));
      connect(lines_[i], &QLineEdit::textEdited, this, [this] { edited(); });
      add(typed_fields[i].title, typed_fields[i].option, lines_[i]);
    }
    add("Time zero is when", "time-zero", time_zero_);
    remark_->setObjectName("probe remark");
    form->addRow(remark_);
    fields->setFixedWidth(380);
    picture_->setObjectName("probe picture");
    picture_->setFixedSize(picture_side, picture_side);
    picture_->setAlignment(Qt::AlignCenter);
    picture_->setStyleSheet("background: black");
    auto* layout = flush_layout<QHBoxLayout>(this);
    layout->addWidget(fields);
    layout->addWidget(picture_);
  }

  void take_probe(const QString& name) {
    const QStringList flags = stored_probes().value(name).toStringList();
    const auto value_of = [&](const char* option) {
      const qsizetype at = flags.indexOf(QString("--") + option);
      return at < 0 ? QString() : flags.value(at + 1);
    };
    name_->setCurrentText(name);
    is_as_kept_ = !flags.isEmpty();
    for (std::size_t i = 0; i < lines_.size(); ++i) lines_[i]->setText(value_of(typed_fields[i].option));
    time_zero_->setCurrentIndex(value_of("time-zero").isEmpty() ? 0 : value_of("time-zero") == "centre" ? 1 : 2);
    changed();
  }

  /// Unless the file says something else, and so is from another.
  void offer_last_probe() {
    const QString name = QSettings().value("last probe").toString();
    take_probe(name);
    try {
      const OpenOptions stated = io::completed(arrays_, {});
      const OpenOptions kept = answers();
      const auto differs = [&](const OpenOption& option) {
        const auto in_file = option.spellings(stated);
        return !in_file.empty() && !option.spellings(kept).empty() && in_file != option.spellings(kept);
      };
      if (std::ranges::any_of(open_options(), differs)) take_probe({});
    } catch (const Error&) {
      take_probe({});
    }
  }

  /// A probe that was chosen is not changed along with its values, unless its name is typed again.
  void edited() {
    if (std::exchange(is_as_kept_, false)) name_->setCurrentText({});
    changed();
  }

  void changed() {
    validated(false);
    jobs_.cancel();
    typing_.start(150);
  }

  /// In each empty line: what the file says, what holds without it, or that it is needed.
  void show_examples(const std::vector<std::string>& missing) {
    const OpenOptions stated = io::completed(arrays_, {.variable = variable_->currentText().toStdString()});
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const auto in_file = open_option(typed_fields[i].option)->spellings(stated);
      const bool is_needed = std::ranges::count(missing, typed_fields[i].option) > 0;
      lines_[i]->setPlaceholderText(!in_file.empty() ? qt(in_file[0] + ", in the file")
                                    : is_needed      ? "needed"
                                                     : typed_fields[i].usual);
    }
    time_zero_->setItemText(0, !stated.time_zero.empty()                      ? "As in the file"
                               : std::ranges::count(missing, "time-zero") > 0 ? "Choose one"
                                                                              : "The wave is fired");
  }

  void refresh() {
    try {
      jobs_.start([this, options = answers()](Context& context) -> Jobs::Delivery {
        if (const auto missing = io::missing_options(arrays_, options); !missing.empty()) {
          return [=, this] {
            show_examples(missing);
            conclude({}, "The file does not say enough. Fill in what is needed, and the picture appears.");
          };
        }
        const Recording recording = io::recording_of(arrays_, options, file_);
        const Layer layer = opened_layer({"", recording.frame(0)}, context);
        return [this, words = about(recording, layer.image), picture = render_thumbnail({&layer}, picture_side)] {
          show_examples({});
          conclude(as_qimage(picture).copy(), words);
        };
      });
    } catch (const Error& error) {
      conclude({}, QString(error.what()).remove("--"));
    }
  }

  static QString about(const Recording& recording, const Image& picture) {
    const Extent size = recording.samples.size();
    const double top = picture.geometry().to_world.origin.y;
    return qt(text(
        "{} elements, {} wave{} and {} frame{} at {:.3g} MHz, from {:.0f} to {:.0f} mm deep. With the right values, "
        "wires show as small dots.",
        size.y, size.z, size.z > 1 ? "s" : "", recording.samples.frames(), recording.samples.frames() > 1 ? "s" : "",
        recording.frequency / 1e6, top, top + picture.size().y * picture.geometry().spacing().y));
  }

  void conclude(const QImage& picture, const QString& words) {
    picture_->setPixmap(QPixmap::fromImage(picture));
    show_text(remark_, words);
    validated(!picture.isNull());
  }

  io::Path file_;
  io::Arrays arrays_;
  QComboBox *name_, *variable_, *time_zero_;
  std::array<QLineEdit*, typed_fields.size()> lines_{};
  QLabel *picture_, *remark_;
  bool is_as_kept_ = false;  ///< The name and the values are those of a stored probe.
  QTimer typing_;
  Jobs jobs_;
};

}  // namespace

void ask_for_probe(QWidget* window, const io::Path& file, const io::Arrays& arrays,
                   const std::function<void(const OpenOptions&)>& chosen) {
  auto* form = new ProbeForm(file, arrays);
  ask_with(window, "Channel data in " + qt(file.filename()), {form}, [=] {
    form->keep_probe();
    chosen(form->answers());
  });
  auto* accept = form->window()->findChild<QPushButton*>("OK");
  accept->setEnabled(false);
  form->validated.listen(accept, [accept](bool valid) { accept->setEnabled(valid); });
}

}  // namespace tessera::ui
