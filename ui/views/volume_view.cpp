#include "ui/views/volume_view.hpp"

#include <QMouseEvent>
#include <future>

#include "core/base/error.hpp"
#include "ui/theme.hpp"
#include "ui/views/annotations.hpp"
#include "ui/views/freehand.hpp"
#include "ui/views/renderer_3d.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

namespace {

QImage awaited(std::future<QImage> picture, const Context& context) try {
  while (picture.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) context.check();
  return picture.get();
} catch (const std::future_error&) {
  throw Error("the 3D view could not be drawn, or shows another image by now");
}

}  // namespace

struct VolumeView::State {
  Orbit orbit;
  LayerId source = 0;  ///< The image that the surfaces and the scene are of.
  std::vector<Surface> surfaces;
  bool slices_stale = true;
  SurfaceMaker maker;                 ///< Belongs to the meshing thread.
  std::unique_ptr<Renderer3D> scene;  ///< Belongs to the drawing thread.
};

VolumeView::VolumeView(Model& model, const ToolHolder& tools)
    : model_(model), tools_(tools), state_(std::make_unique<State>()) {
  setObjectName("3D");
  setAccessibleName("3D view");
  setMinimumSize(120, 120);
  slices_ = make_check("Slices", "Show the three slices in 3D.", [this](bool) {
    slices_chosen_ = true;
    state_->slices_stale = true;
    request_picture();
  });
  slices_->setChecked(true);
  const auto redo = [this](int) {
    slices_chosen_ = true;
    state_->slices_stale = true;
    if (rendering_->currentIndex() > 0) slices_->setChecked(false);
    cut_->setVisible(rendering_->currentIndex() > 0);
    request_picture();
  };
  rendering_ = make_choice(QStringList(rendering_names.begin(), rendering_names.end()),
                           "Draw the image as a volume. A rectangle of the Area tool crops it.", redo);
  cut_ = make_choice({"Whole", "Cut the top", "Cut the front", "Cut the left"},
                     "Take a part of the volume away, as far as the crosshair.", redo);
  rendering_->setObjectName("rendering");
  cut_->setObjectName("cut");
  for (QComboBox* box : {rendering_, cut_}) box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  cut_->hide();
  (new QVBoxLayout(this))->addWidget(make_row({slices_, rendering_, cut_}), 0, Qt::AlignRight | Qt::AlignTop);

  for (QTimer* timer : {&slices_settled_, &labels_settled_}) timer->setSingleShot(true);
  model.redraw.listen(this, [this] { slices_settled_.start(60); });
  model.follow(Change::labels | Change::display | Change::current | Change::history, this,
               [this] { labels_settled_.start(200); });
  model.follow(Change::layers | Change::current, this, [this] { forget_other_image(); });
  connect(&labels_settled_, &QTimer::timeout, this, &VolumeView::mesh);
  connect(&slices_settled_, &QTimer::timeout, this, [this] {
    state_->slices_stale = true;
    if (slices_->isChecked() || rendering_->currentIndex() > 0) request_picture();
  });
  drawing_.busy_changed.listen(this, [this] { draw_next(); });
  meshing_.busy_changed.listen(this, [this] { update(); });
  model.report_failures(meshing_, "No 3D surface: ");
  drawing_.failed.listen(this, [this](const QString& cause) {
    problem_ = cause;
    slices_->parentWidget()->hide();
    update();
  });
}

VolumeView::~VolumeView() {
  // OpenGL objects must go on the thread that made them.
  picture_stale_ = false;
  std::promise<void> gone;
  drawing_.start([&](Context&) -> Jobs::Delivery {
    state_->scene.reset();
    gone.set_value();
    return {};
  });
  gone.get_future().wait();
}

void VolumeView::fit() {
  state_->orbit = {};
  request_picture();
}

bool VolumeView::up_to_date() const {
  return !slices_settled_.isActive() && !labels_settled_.isActive() && !meshing_.busy() && !drawing_.busy();
}

// Otherwise a closed image would stay in memory, and one patient's surfaces would show among the next one's slices.
void VolumeView::forget_other_image() {
  const LayerId before = std::exchange(state_->source, model_.source_id());
  if (before == 0 || before == state_->source) return;
  state_->surfaces.clear();
  state_->slices_stale = true;
  picture_ = {};
  meshing_.cancel();
  meshing_.start([this](Context&) -> Jobs::Delivery {
    state_->maker = {};
    return {};
  });
  drawing_.cancel();
  drawing_.start([this](Context&) -> Jobs::Delivery {
    if (state_->scene) state_->scene->clear();
    return {};
  });
}

void VolumeView::mesh() {
  if (!isVisible() || !problem_.isEmpty() || model_.document.in_gesture()) return;
  std::vector<Layer> layers;
  for (const Layer* layer : model_.family()) {
    if (layer->is_labels() && layer->display.visible && layer->display.surface && !model_.labels_hidden())
      layers.push_back(*layer);
  }
  meshing_.cancel();
  meshing_.start([this, layers](Context& context) {
    return [this, surfaces = state_->maker.surfaces_of(layers, context.stop)] {
      // Slices would hide the surfaces, so they give way unless the user has said otherwise.
      if (!slices_chosen_) slices_->setChecked(surfaces.empty());
      state_->surfaces = surfaces;
      state_->slices_stale = true;
      request_picture();
    };
  });
}

Box VolumeView::crop() const {
  const Layer& source = *model_.source();
  Box box = source.marks().area ? box_of(*source.marks().area, source.image.size()) : Box{{}, source.image.size()};
  if (cut_->currentIndex() == 0) return box;
  const auto orientation = static_cast<Orientation>(cut_->currentIndex() - 1);
  const int axis = SlicePlane(source.image, orientation).axis();
  const int end = box.corner[axis] + box.size[axis];
  const int cut = std::clamp(model_.navigation.cursor()[axis], box.corner[axis], end - 1);
  const Vec3 away = std::array{Vec3{0, 0, 1}, Vec3{0, -1, 0}, Vec3{1, 0, 0}}[static_cast<int>(orientation)];
  const bool keeps_start = dot(source.image.geometry().to_world.axes[axis], away) > 0;
  box.size[axis] = keeps_start ? cut + 1 - box.corner[axis] : end - cut;
  if (!keeps_start) box.corner[axis] = cut;
  return box;
}

void VolumeView::request_picture() {
  picture_stale_ = true;
  draw_next();
}

void VolumeView::draw_next() {
  if (!picture_stale_ || drawing_.busy() || !isVisible() || !model_.source() || !problem_.isEmpty()) return;
  picture_stale_ = false;
  std::vector<Layer> layers;
  if (std::exchange(state_->slices_stale, false)) {
    for (const Layer* layer : model_.shown()) layers.push_back(*layer);
  }
  drawing_.start([this, draw = drawing_of(std::move(layers), 0, size() * devicePixelRatioF())](Context&) {
    return [this, picture = draw()] {
      picture_ = picture;
      update();
    };
  });
}

std::function<QImage()> VolumeView::drawing_of(std::vector<Layer> layers, double radians, QSize pixels) {
  std::erase_if(layers, [](const Layer& layer) { return layer.display.overlay == Overlay::beside; });
  const auto through = slices_->isChecked() ? std::optional(model_.navigation.cursor_world()) : std::nullopt;
  Orbit orbit = state_->orbit;
  orbit.azimuth += radians;
  return [=, this, layers = std::move(layers), turn = model_.navigation.turn(), crop = crop(),
          surfaces = state_->surfaces, rendering = static_cast<Rendering>(rendering_->currentIndex())]() mutable {
    if (!state_->scene) state_->scene = std::make_unique<Renderer3D>();
    std::vector<const Layer*> pointers;
    for (const Layer& layer : layers) pointers.push_back(&layer);
    if (!layers.empty()) state_->scene->show_volume(pointers, through, turn);
    if (!layers.empty()) state_->scene->render_volume(layers[0], rendering, crop);
    layers.clear();  // While they are held, an edit has to copy their voxels.
    state_->scene->show_surfaces(surfaces);
    return state_->scene->render(orbit, pixels);
  };
}

VolumeView::Photographer VolumeView::photographer() {
  if (!problem_.isEmpty()) return [](const std::vector<Layer>&, double, QSize, Context&) { return QImage(); };
  return [this](const std::vector<Layer>& layers, double radians, QSize pixels, Context& context) {
    auto promised = std::make_shared<std::promise<QImage>>();
    std::future<QImage> picture = promised->get_future();
    // The scene belongs to the drawing thread, whose jobs only the window's thread may start.
    auto order = [=, this, promised = std::move(promised)] {
      if (model_.source_id() != layers.front().id) return;
      state_->slices_stale = true;
      drawing_.start([promised, draw = drawing_of(layers, radians, pixels)](Context&) -> Jobs::Delivery {
        promised->set_value(draw());
        return {};
      });
    };
    QMetaObject::invokeMethod(this, std::move(order), Qt::QueuedConnection);
    return awaited(std::move(picture), context);
  };
}

void VolumeView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), colours::canvas);
  const QRectF area = rect().adjusted(9, 6, -9, -6);
  if (!problem_.isEmpty())
    return draw_caption(painter, area, int{Qt::AlignCenter} | Qt::TextWordWrap, problem_, colours::faint);
  painter.drawImage(rect(), picture_);
  draw_freehand(painter, outline_, colours::amber, true);
  draw_caption(painter, area, Qt::AlignLeft | Qt::AlignTop, meshing_.busy() ? "3D  (meshing)" : "3D", colours::blue);
  if (!model_.source() || model_.source()->image.geometry().space != Space::patient) return;

  painter.setRenderHint(QPainter::Antialiasing);
  const QPointF corner = area.bottomLeft() + QPointF(34, -32);
  for (const Vec3 direction : {Vec3{1, 0, 0}, Vec3{0, -1, 0}, Vec3{0, 0, 1}}) {
    const QPointF arm(dot(direction, state_->orbit.right()), -dot(direction, state_->orbit.up()));
    painter.setPen(colours::faint);
    painter.drawLine(corner, corner + 20 * arm);
    draw_caption(painter, {corner + 29 * arm - QPointF(10, 10), QSizeF(20, 20)}, Qt::AlignCenter,
                 qt(direction_letters(direction)), colours::ink);
  }
}

void VolumeView::resizeEvent(QResizeEvent* /*event*/) { request_picture(); }

void VolumeView::showEvent(QShowEvent* /*event*/) { labels_settled_.start(0); }

void VolumeView::mousePressEvent(QMouseEvent* event) {
  last_at_ = event->position();
  pressed_at_ = last_at_;
  if (event->button() == Qt::LeftButton && model_.source() && tools_.active().cuts()) outline_ = {last_at_};
}

void VolumeView::mouseReleaseEvent(QMouseEvent* event) {
  const QPolygonF outline = std::exchange(outline_, {});
  update();
  if (!model_.source()) return;
  const bool is_click = event->button() == Qt::LeftButton && QLineF(pressed_at_, event->position()).length() < 3;
  if (outline.size() < 3) return is_click ? pick(event->position()) : void();
  tools_.active().cut(stencil_of(outline, projection_of(model_.source()->image, state_->orbit, size())),
                      event->modifiers());
}

void VolumeView::pick(QPointF position) {
  const Affine from_picture = projection_of(model_.source()->image, state_->orbit, size()).inverse();
  const auto hit =
      pick_along(model_.family(), from_picture.origin, from_picture.direction({position.x(), position.y(), 1}));
  model_.select(hit ? Selection{hit->first} : Selection());
  if (!hit) return;
  model_.make_current(hit->first.layer);
  model_.navigation.go_to(hit->second);
}

void VolumeView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF moved = event->position() - std::exchange(last_at_, event->position());
  if (!outline_.isEmpty()) {
    outline_ << event->position();
    return update();
  }
  Orbit& orbit = state_->orbit;
  if (event->buttons().testFlag(Qt::RightButton)) return zoom(std::exp(-moved.y() / 150));
  if (event->buttons().testFlag(Qt::LeftButton)) {
    orbit.azimuth -= moved.x() / 110;
    orbit.elevation = std::clamp(orbit.elevation + moved.y() / 110, -1.57, 1.57);
  } else if (model_.source()) {
    const double pixel_size = 0.8 * diameter_of(model_.source()->image) / (orbit.zoom * std::min(width(), height()));
    orbit.pan = orbit.pan + (orbit.up() * moved.y() - orbit.right() * moved.x()) * pixel_size;
  }
  request_picture();
}

void VolumeView::mouseDoubleClickEvent(QMouseEvent* /*event*/) { double_clicked(); }

void VolumeView::wheelEvent(QWheelEvent* event) { zoom(std::pow(1.15, event->angleDelta().y() / 120.0)); }

void VolumeView::zoom(double factor) {
  state_->orbit.zoom = std::clamp(state_->orbit.zoom * factor, 0.3, 50.0);
  request_picture();
}

}  // namespace tessera::ui
