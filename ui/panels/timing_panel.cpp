#include "ui/panels/timing_panel.hpp"

#include <QPainter>

#include "core/base/text.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int card_margin = 10, bar_pitch = 50, verdict_height = 30;
const QString still_timing = "timing...";

QString transfer_text(const Timing& time) {
  const auto part = [](double milliseconds) {
    return text("{:.{}f}", milliseconds, milliseconds < 1 ? 2 : milliseconds < 100 ? 1 : 0);
  };
  return qt(text("{}, compute {}, download {} ms",
                 time.input_was_resident ? "input on GPU" : "upload " + part(time.upload_ms), part(time.compute_ms()),
                 part(time.download_ms)));
}

}  // namespace

TimingPanel::TimingPanel() {
  setObjectName("timing");
  hide();
}

void TimingPanel::show_runs(const Outcome& outcome, const GpuStatus& gpu, const QString& waiting) {
  bars_.clear();
  longest_ = 0;
  const bool ran_on_gpu = std::ranges::count(outcome.runs, Device::gpu, &Run::device) > 0;
  if (!gpu.available && !ran_on_gpu) bars_.push_back({"GPU", "none", qt(gpu.reason)});
  for (const Run& run : outcome.runs) {
    const Timing& time = run.timing;
    const QString total = qt(duration_text(time.total_ms));
    longest_ = std::max(longest_, time.total_ms);
    if (run.device == Device::gpu) {
      const QColor transfer = colours::green.darker(190);
      bars_.push_back(
          {"GPU  " + qt(run.name),
           total,
           transfer_text(time),
           {{time.upload_ms, transfer}, {time.compute_ms(), colours::green}, {time.download_ms, transfer}}});
    } else {
      bars_.push_back({qt(text("CPU  {} thread{}", run.threads, run.threads == 1 ? "" : "s")),
                       total,
                       qt(run.name),
                       {{time.total_ms, colours::blue}}});
    }
  }
  if (!waiting.isEmpty()) bars_.push_back({waiting, still_timing, {}});
  verdict_.clear();
  agreement_.clear();
  if (outcome.agreement) {
    const double ratio = outcome.runs[1].timing.total_ms / outcome.runs[0].timing.total_ms;
    verdict_ = qt(ratio >= 1 ? text("{:.1f}\u00D7 faster", ratio) : text("{:.1f}\u00D7 slower", 1 / ratio));
    agreement_ = qt(outcome.agreement->message);
  }

  QStringList lines;
  for (const Bar& bar : bars_) lines << QString("%1: %2 (%3)").arg(bar.title, bar.figure, bar.detail);
  if (outcome.agreement) lines << verdict_ + ", total over total; " + agreement_;
  setAccessibleDescription(lines.join('\n'));
  setToolTip(tooltip(lines.join('\n')));
  setFixedHeight(card_margin + bar_pitch * static_cast<int>(bars_.size()) + (outcome.agreement ? verdict_height : 0));
  show();
  update();
}

void TimingPanel::stop_waiting() {
  if (!bars_.empty() && bars_.back().figure == still_timing) bars_.back().figure = "not timed";
  update();
}

void TimingPanel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colours::well);
  painter.drawRoundedRect(rect(), 6, 6);
  QRectF line(card_margin, card_margin - 2, width() - 2 * card_margin, 18);
  const auto write = [&](const QRectF& place, Qt::Alignment side, const QString& words, int points, bool bold,
                         QColor colour) {
    painter.setFont(QFont(font().family(), points, bold ? QFont::Bold : QFont::Normal));
    painter.setPen(colour);
    painter.drawText(place, side | Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(words, Qt::ElideRight, qRound(place.width())));
  };
  for (const Bar& bar : bars_) {
    const QColor ink = bar.parts.empty() ? colours::faint : colours::ink;
    write(line.adjusted(0, 0, -70, 0), Qt::AlignLeft, bar.title, 9, false, ink);
    write(line, Qt::AlignRight, bar.figure, 10, !bar.parts.empty(), ink);
    QRectF part(line.left(), line.bottom() + 2, line.width(), 7);
    painter.fillRect(part, colours::panel);
    for (const auto& [milliseconds, colour] : bar.parts) {
      part.setWidth(line.width() * milliseconds / longest_);
      painter.fillRect(part, colour);
      part.moveLeft(part.right());
    }
    write(line.translated(0, 27), Qt::AlignLeft, bar.detail, 8, false, colours::faint);
    line.translate(0, bar_pitch);
  }
  line.setHeight(verdict_height - 6);
  write(line, Qt::AlignLeft, verdict_, 13, true, colours::ink);
  write(line, Qt::AlignRight, agreement_, 8, false, colours::faint);
}

}  // namespace tessera::ui
