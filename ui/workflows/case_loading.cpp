#include "ui/workflows/case_loading.hpp"

#include <QFile>

#include "core/view/slice_renderer.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "io/jobs/cases/case_layers.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int drawn_side = 2 * CaseLoading::thumbnail_side;

/// The first view of its second row, which has the results.
QImage from_preview(const io::Path& preview) {
  const QImage whole(QFile::decodeName(preview.c_str()));
  const int side = whole.width() > 720 ? whole.width() / 3 : whole.width();
  return whole.copy(0, whole.height() > side ? side : 0, side, side)
      .scaled(drawn_side, drawn_side, {}, Qt::SmoothTransformation);
}

QImage from_layers(const Workspace& work) {
  std::vector<const Layer*> layers;
  for (const Layer& layer : work.layers) layers.push_back(&layer);
  sort_for_drawing(layers);
  return as_qimage(render_thumbnail(layers, drawn_side)).copy();
}

}  // namespace

CaseLoading::CaseLoading(std::shared_ptr<const io::CaseList> list) : list_(std::move(list)) {
  reading_.failed.listen(this, [this](const QString& cause) { failed(std::exchange(index_, -1), cause); });
  for (Jobs* jobs : {&reading_, &picturing_}) jobs->busy_changed.listen(this, [this] { picture_next(); });
}

CaseLoading::Stamps CaseLoading::stamps_of(int index) const {
  const io::Case& one = list_->cases.at(index);
  std::error_code missing;
  Stamps stamps{last_write_time(one.scan.path, missing), last_write_time(list_->work_file(one), missing)};
  for (const io::CaseFile& file : one.files) stamps.push_back(last_write_time(file.path, missing));
  return stamps;
}

void CaseLoading::prepare(int index, bool pet_in_suv) {
  if (index == index_ && stamps_ == stamps_of(index)) return;
  index_ = index;
  stamps_ = stamps_of(index);
  reading_.cancel();
  picturing_.cancel();
  reading_.start([=, this, list = list_, unwanted = std::exchange(work_, {})](Context& context) mutable {
    unwanted.reset();
    const io::Case& one = list->cases.at(index);
    Workspace work = io::read_case(one, pet_in_suv, context);
    if (exists(list->work_file(one))) io::add_other_work(work, io::read_workspace(list->work_file(one), context));
    const auto picture = from_layers(work);
    return [=, this, held = std::make_shared<Workspace>(std::move(work))] {
      work_ = std::move(*held);
      thumbnails_[index] = picture;
      pictured(index);
      ready(index);
    };
  });
}

std::optional<Workspace> CaseLoading::take(int index) {
  if (index != index_ || !work_) return {};
  index_ = -1;
  return std::exchange(work_, {});
}

void CaseLoading::want_thumbnails(std::vector<int> indices) {
  wanted_ = std::move(indices);
  picture_next();
}

void CaseLoading::draw_thumbnail(int index, const std::vector<const Layer*>& family) {
  Workspace work;
  for (const Layer* layer : family) work.layers.push_back(*layer);
  picturing_.start([=, this](Context&) {
    // Not as the job's result, which reading another case would drop.
    picturing_.deliver({}, [=, this, picture = from_layers(work)] {
      thumbnails_[index] = picture;
      pictured(index);
    });
    return Jobs::Delivery();
  });
}

void CaseLoading::picture_next() {
  const auto next = std::ranges::find_if(wanted_, [this](int index) { return !thumbnails_.contains(index); });
  if (next == wanted_.end() || reading_.busy() || picturing_.busy()) return;
  picturing_.start([this, list = list_, index = *next](Context& context) {
    const io::Case& one = list->cases.at(index);
    QImage picture;
    try {
      picture = one.preview.empty() ? from_layers(io::read_case(one, false, context)) : from_preview(one.preview);
    } catch (const std::exception&) {
      // Going to the case tells why.
      picture = {};
    }
    return [=, this] {
      thumbnails_.emplace(index, picture);
      pictured(index);
    };
  });
}

}  // namespace tessera::ui
