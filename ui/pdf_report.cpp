#include "ui/pdf_report.hpp"
#include <QAbstractTextDocumentLayout>
#include <QDate>
#include <QPainter>
#include <QPdfWriter>
#include <QTextDocument>
#include <ranges>
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/document/candidates.hpp"
#include "core/document/lesion_visits.hpp"
#include "core/document/picture_quality.hpp"
#include "core/document/readings.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr std::size_t most_rows = 12;

QString escaped(const std::string& plain) { return qt(plain).toHtmlEscaped(); }

QString table_row(const std::vector<std::string>& cells, const char* kind = "td") {
  QString row = "<tr>";
  for (const std::string& cell : cells)
    row += QString("<%1 align=left>").arg(kind) + escaped(cell) + QString("</%1>").arg(kind);
  return row + "</tr>";
}

QString section(const QString& title, const QString& rows) {
  return rows.isEmpty() ? "" : "<h3>" + title + "</h3><table width=100% cellpadding=1>" + rows + "</table>";
}

QString label_rows(const Layer& layer, const std::string& counted) {
  const SumsByLabel sums = layer_sums(layer);
  std::vector<Label> labels = labels_present(sums);
  if (labels.size() > most_rows)
    std::ranges::sort(labels, std::greater(), [&](Label label) { return sums.of(label).voxels; });
  const auto measure = voxel_measure(layer.image);
  QString rows = table_row(
      {"Label", counted, measure ? text("{} ({})", measure->quantity, measure->unit) : "", "Mean", "Deviation"}, "th");
  for (const Label label : labels | std::views::take(most_rows)) {
    const LabelSums& sum = sums.of(label);
    rows += table_row({layer.style(label).name, count_text(sum.voxels),
                       measure ? text("{:.5g}", measure->amount * static_cast<double>(sum.voxels)) : "",
                       text("{:.5g}", sum.mean()), text("{:.4g}", sum.deviation())});
  }
  return labels.size() > most_rows ? rows + table_row({text("and {} smaller", labels.size() - most_rows)}) : rows;
}

/// A lesion's axes and volume at one visit.
std::string size_words(const LesionSize& size) {
  if (size.parts == 0) return {};
  const std::string axes = text("{:.1f} × {:.1f} mm", size.long_axis, size.short_axis);
  return std::isnan(size.volume_ml) ? axes : text("{}, {:.4g} mL", axes, size.volume_ml);
}

QString lesion_section(const Model& model) {
  const auto follow_up = model.follow_up();
  if (!follow_up) return {};
  const QString title = "Lesions, by RECIST 1.1";
  if (!follow_up->outdated.empty()) return section(title, table_row({follow_up->outdated + " They are left out."}));
  const LesionSheet& sheet = follow_up->sheet;
  const auto visit = [&](int which) {
    const Layer* scan = model.document.find(follow_up->visits.at(which));
    return !scan ? "" : model.preferences().anonymous ? scan->name : scan->name + " " + scan->image.metadata().date;
  };
  const bool paired = sheet.has_two_visits;
  QString rows =
      table_row({"Lesion", "Label", visit(0), visit(1), paired ? "Diameter" : "", paired ? "Volume" : ""}, "th");
  for (const LesionCourse& one : sheet.courses | std::views::take(3 * most_rows)) {
    const double growth = change_in_percent(one.sizes[0].volume_ml, one.sizes[1].volume_ml);
    rows += table_row(
        {one.name, one.lesion.label, size_words(one.sizes[0]), size_words(one.sizes[1]),
         paired ? one.change_text() : "",
         one.sizes[1].parts > 0 && one.fate != Fate::merged && !std::isnan(growth) ? text("{:+.0f}%", growth) : ""});
  }
  if (sheet.courses.size() > 3 * most_rows)
    rows += table_row({text("and {} more", sheet.courses.size() - 3 * most_rows)});
  QString words = "<p><b>" + escaped(sheet.summary()) + ".</b></p>";
  for (const std::string& warning : follow_up->warnings) words += "<p><b>" + escaped(warning) + "</b></p>";
  return section(title, rows) + words;
}

QString candidate_section(const Model& model) {
  const Layer* candidates = candidates_for(model.document, *model.current());
  return candidates ? section("Candidates for change", table_row({review_summary(model.document, *candidates)})) : "";
}

/// The speed and the lag of a recording's pictures, and what was measured in each.
QString phantom_section(const Model& model) {
  if (!model.source()->marks().recording) return {};
  const Table table = quality_table(model.family());
  const Layer* corrected = corrected_picture(model.family());
  const auto of_both = [&](const std::string& title, const std::function<std::string(const Layer&)>& cell) {
    return table_row({title, cell(*model.source()), corrected ? cell(*corrected) : ""});
  };
  QString rows = corrected ? table_row({"", "Before", "After"}, "th") : "";
  rows += of_both("Speed of sound (m/s)", [](const Layer& layer) {
    const std::vector<double>& speeds = layer.image.metadata().frame_speeds;
    return speeds.empty() ? "" : text("{:.0f}{}", speeds[0], is_doubtful(layer) ? ", not reliable" : "");
  });
  rows += of_both("Pulse lag (µs)", [](const Layer& layer) {
    const double lag = layer.image.metadata().pulse_lag;
    return lag == 0 ? "none allowed for" : text("{:.2f}", 1e6 * lag);
  });
  for (std::size_t row = 0; row < table.rows(); ++row) {
    rows += of_both(table.columns[0].words[row], [&](const Layer& layer) {
      const double value = table.columns[&layer == corrected ? 2 : 1].values[row];
      return std::isnan(value) ? "" : text("{:.2f}", value);
    });
  }
  return section("Recording", table_row({acquisition_text(model.source()->marks().recording.value())})) +
         section("Image quality", rows);
}

}  // namespace

QString report_page(const Model& model) {
  const Layer& source = *model.source();
  const Metadata& about = source.image.metadata();
  QString page = "<h2>" + escaped(source.name) + "</h2><p>";
  if (!model.preferences().anonymous) page += escaped(about.patient_name + " " + about.date + " ");
  page += escaped(about.modality + " " + size_text(source.image.size())) + "</p><p><img src=views></p>";
  const Layer* labels = model.labels();
  if (labels && holds_candidates(*labels)) labels = model.assigned();
  if (labels)
    page += section(escaped(labels->name + model.worded(", counted as whole voxels and measured on ").toStdString() +
                            labels->statistics().of.title()),
                    label_rows(*labels, model.worded("Voxels").toStdString()));
  page += lesion_section(model) + candidate_section(model) + phantom_section(model);
  QString rows;
  for (const Reading& reading : readings_of(model.document.family(source.id))) {
    const Measurement& one = reading.measurement;
    if (one.kind == Measurement::Kind::target) {
      rows +=
          table_row({text("{}: {:.1f} mm across and {:.1f} mm deep", reading.title, one.points[0].x, one.points[0].y)});
    } else if (!one.lesion) {
      rows += table_row({reading_text(reading)});
    }
  }
  page += section("Measurements", rows);
  rows.clear();
  const auto on_source = [&](const PastRun& run) { return run.source == source.id; };
  for (const PastRun& run : model.runs | std::views::filter(on_source) | std::views::reverse | std::views::take(3)) {
    rows += table_row({run.task + ", " + run.when}, "th") + table_row({run.summary + ". " + run.timing});
    for (const std::string& warning : run.warnings) rows += table_row({"Warning: " + warning}, "th");
    rows += table_row({run.parameters});
  }
  return page + section("Runs", rows) +
         QString("<p><small>Tessera %1, %2. For research; not a medical device.</small></p>")
             .arg(version(), QDate::currentDate().toString(Qt::ISODate));
}

void print_report(const QString& page, const QImage& views, QIODevice& to) {
  constexpr int width = 700;
  const QSize shown = views.size().scaled(width, 430, Qt::KeepAspectRatio);
  QTextDocument document;
  document.setDefaultFont(QFont(document.defaultFont().family(), 8));
  document.addResource(QTextDocument::ImageResource, QUrl("views"), views);
  document.setHtml(QString(page).replace(
      "<img src=views>", QString("<img src=views width=%1 height=%2>").arg(shown.width()).arg(shown.height())));
  document.setTextWidth(width + 10);
  QPdfWriter writer(&to);
  writer.setPageSize(QPageSize(QPageSize::A4));
  writer.setPageMargins({15, 15, 15, 15}, QPageLayout::Millimeter);
  writer.setCreator("Tessera");
  QPainter painter(&writer);
  const double scale = std::min(writer.width() / document.size().width(), writer.height() / document.size().height());
  painter.scale(scale, scale);
  QAbstractTextDocumentLayout::PaintContext paper;
  paper.palette.setColor(QPalette::Text, Qt::black);
  document.documentLayout()->draw(&painter, paper);
}

}  // namespace tessera::ui
