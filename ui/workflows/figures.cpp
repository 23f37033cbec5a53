#include "ui/workflows/figures.hpp"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QFormLayout>
#include <QSpinBox>
#include <numbers>

#include "io/file/destination.hpp"
#include "io/formats/pictures/film.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/views/time_bar.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

enum class Medium : std::uint8_t { file, clipboard, cine, turning };

Picture picture_from(const QImage& image) {
  Picture picture(image.width(), image.height());
  std::memcpy(picture.pixels.data(), image.constBits(), image.sizeInBytes());
  return picture;
}

/// `draw(index, context)` gives each frame.
void save_film(Files& files, int count, double frame_ms, const std::function<QImage(int, Context&)>& draw) {
  files.ask_to_save("Save the animation", "animation", {"Animated GIF (*.gif)"},
                    [=, &files](const QString& path, const QString&) {
                      files.write(path, [=](const io::Destination& file, Context& context) {
                        if (!io::has_extension(file.path(), ".gif"))
                          throw io::FileError(file.path(), "an animation's name must end in .gif");
                        const auto frame = [&](int index) {
                          context.report("Drawing the animation", 1.0 * index / count);
                          return picture_from(draw(index, context));
                        };
                        io::write_film(count, frame_ms, frame, file);
                      });
                    });
}

void make_figure(Model& model, Files& files, Figure figure, Medium medium, int width) {
  if (medium == Medium::clipboard) return copy_figure(model, files, figure, width);
  if (medium == Medium::turning) {
    constexpr int steps = 120;
    return save_film(files, steps, 50, [=](int index, Context& context) {
      return figure.draw(width, context, 2 * std::numbers::pi * index / steps);
    });
  }
  if (medium == Medium::cine && model.cine()) {
    const Image& image = model.cine()->image;
    return save_film(files, image.frames(), playing_interval(image),
                     [=, id = model.cine()->id](int index, Context& context) mutable {
                       figure.show_frame(id, index);
                       return figure.draw(width, context);
                     });
  }
  files.ask_to_save("Save the figure", "figure", {"PNG (*.png)"}, [=, &files](const QString& path, const QString&) {
    files.write(
        path, [=](const io::Destination& file, Context& context) { write_figure(figure.draw(width, context), file); });
  });
}

/// The choices of the dialog.
class FigureForm : public QWidget {
 public:
  FigureForm(const Model& model, std::vector<QWidget*> on_show)
      : on_show_(std::move(on_show)),
        medium_(make_choice({}, "What to make.", [this](int) { suit_to_medium(); })),
        which_(make_choice({"All on show"}, "The views to take.")),
        width_(new QSpinBox),
        captions_(make_check("Captions", "The plane's name, the directions and the window.")),
        crosshair_(make_check("Crosshair", "The lines where the other slices lie.")) {
    medium_->addItem("A picture, to a file", static_cast<int>(Medium::file));
    medium_->addItem("A picture, to the clipboard", static_cast<int>(Medium::clipboard));
    if (model.cine()) medium_->addItem("An animation of the frames", static_cast<int>(Medium::cine));
    for (const QWidget* view : on_show_) which_->addItem(view->objectName());
    if (which_->findText("3D") >= 0)
      medium_->addItem("An animation of the 3D view turning", static_cast<int>(Medium::turning));
    medium_->setObjectName("medium");
    which_->setObjectName("views");
    width_->setObjectName("width");
    width_->setRange(200, 16000);
    width_->setSuffix(" pixels");
    width_->setToolTip("The views are drawn afresh at this size, and not enlarged.");
    captions_->setChecked(true);
    auto* form = flush_layout<QFormLayout>(this);
    form->addRow("Make", medium_);
    form->addRow("Views", which_);
    form->addRow("Width", width_);
    form->addRow("With", make_row({captions_, crosshair_, nullptr}));
    crosshair_->setVisible(model.source()->image.size().z > 1);
    form->setRowVisible(which_, on_show_.size() > 1);
    suit_to_medium();
  }

  Medium medium() const { return static_cast<Medium>(medium_->currentData().toInt()); }
  int pixels_wide() const { return width_->value(); }
  Figure figure(const Model& model) const {
    const int chosen = which_->currentIndex();
    return {model,
            chosen == 0 ? on_show_ : std::vector{on_show_[chosen - 1]},
            {.crosshair = crosshair_->isChecked(), .captions = captions_->isChecked()}};
  }

 private:
  void suit_to_medium() {
    width_->setValue(medium() == Medium::cine || medium() == Medium::turning ? 800 : usual_figure_width);
    if (medium() == Medium::turning) which_->setCurrentText("3D");
  }

  std::vector<QWidget*> on_show_;
  QComboBox *medium_, *which_;
  QSpinBox* width_;
  QCheckBox *captions_, *crosshair_;
};

}  // namespace

Figure usual_figure(const Model& model, const ViewGrid& views) {
  return {model, views.views_on_show(), {.crosshair = false}};
}

void write_figure(const QImage& figure, const io::Destination& to) {
  if (!io::has_extension(to.path(), ".png")) throw io::FileError(to.path(), "a figure's name must end in .png");
  QBuffer bytes;
  bytes.open(QBuffer::WriteOnly);
  if (!figure.save(&bytes, "PNG")) throw io::FileError(to.path(), "the figure could not be encoded");
  io::write_file(to, {std::string_view(bytes.data().constData(), bytes.size())});
}

void copy_figure(Model& model, Files& files, const Figure& figure, int width) {
  files.jobs().start([=, &model](Context& context) {
    return [&model, picture = figure.draw(width, context)] {
      QApplication::clipboard()->setImage(picture);
      model.said(Severity::hint,
                 QString("Copied a figure of %1 x %2 pixels.").arg(picture.width()).arg(picture.height()));
    };
  });
}

void ask_for_figure(Model& model, Files& files, ViewGrid& views) {
  auto* form = new FigureForm(model, views.views_on_show());
  ask_with(views.window(), "Figure or animation",
           {form, make_paragraph(model.shows_map() ? "" : "The patient's name and the date are left out.")},
           [form, &model, &files] {
             if (model.source()) make_figure(model, files, form->figure(model), form->medium(), form->pixels_wide());
           });
}

}  // namespace tessera::ui
