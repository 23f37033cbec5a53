#include "ui/pacs/progress_row.hpp"

#include <QProgressBar>
#include <QStyle>

namespace tessera::ui {

ProgressRow::ProgressRow(Jobs& jobs) : words_(make_paragraph(" ")) {
  words_->setObjectName("progress");
  auto* bar = new QProgressBar;
  bar->setTextVisible(false);
  bar->setFixedWidth(160);
  QPushButton* stop = make_button("Stop", "Hang up.", [this, &jobs] {
    jobs.cancel();
    say("Stopped.");
  });
  stop->setAutoDefault(false);
  QWidget* running = make_row({bar, stop});
  auto* layout = flush_layout<QHBoxLayout>(this);
  layout->addWidget(words_, 1);
  layout->addWidget(running);
  setMinimumHeight(running->sizeHint().height());
  running->hide();
  jobs.busy_changed.listen(this, [=, &jobs] {
    running->setVisible(jobs.busy());
    bar->reset();
  });
  jobs.progressed.listen(this, [=, this](const Progress& progress) {
    say(qt(progress.stage));
    bar->setValue(qRound(100 * progress.fraction));
  });
  jobs.failed.listen(this, [this](const QString& cause) { show_words(cause + ".", "warning"); });
}

void ProgressRow::show_words(const QString& words, const char* role) {
  words_->setText(words);
  words_->setProperty("role", role);
  style()->polish(words_);
}

}  // namespace tessera::ui
