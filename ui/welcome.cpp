#include "ui/welcome.hpp"

#include <QToolButton>

#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QToolButton* sample_card(const Sample& sample, const std::function<void(const Sample&)>& open_sample) {
  auto* card = new QToolButton;
  card->setObjectName(qt(sample.title));
  card->setProperty("role", "card");
  card->setText(qt(sample.title));
  card->setToolTip(tooltip(qt(sample.description)));
  card->setIcon(icon(("sample_" + sample.name).c_str()));
  card->setIconSize({72, 72});
  card->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
  card->setFixedWidth(136);
  QObject::connect(card, &QToolButton::clicked, card, [&sample, open_sample] { open_sample(sample); });
  return card;
}

QWidget* recent_list(Files& files, Opening& opening) {
  auto* list = new QWidget;
  auto* layout = flush_layout<QVBoxLayout>(list);
  layout->setSpacing(0);
  const auto refill = [=, &opening] {
    for (QWidget* old : list->findChildren<QWidget*>()) old->deleteLater();
    if (!Files::recent().isEmpty()) layout->addWidget(make_label("RECENT", "heading"));
    for (const QString& path : Files::recent().mid(0, 5)) {
      const QString shown = list->fontMetrics().elidedText(path, Qt::ElideLeft, 520).replace("&", "&&");
      QPushButton* link = make_button(shown, path, [path, &opening] { opening.open(path); });
      link->setProperty("role", "link");
      layout->addWidget(link);
    }
  };
  files.recent_changed.listen(list, refill);
  refill();
  return list;
}

}  // namespace

Welcome::Welcome(const Catalogue& catalogue, Files& files, Opening& opening,
                 const std::function<void(const Sample&)>& open_sample) {
  setObjectName("welcome");
  QLabel* logo = make_label();
  logo->setPixmap(icon("tessera").pixmap(52, 52));
  QPushButton* open = make_button("Open...", "Open image files.", [&opening] { opening.ask_to_open(); });
  open->setProperty("role", "primary");
  auto* cards = new QHBoxLayout;
  for (const Sample& sample : catalogue.samples) cards->addWidget(sample_card(sample, open_sample));
  cards->addStretch();

  auto* column = new QVBoxLayout;
  column->setSpacing(10);
  column->addStretch(2);
  column->addWidget(make_row({logo, make_label("Tessera", "title"), nullptr}));
  column->addWidget(
      make_label("Fast image analysis on the GPU or the CPU. For research; not a medical device.", "note"));
  column->addSpacing(12);
  column->addWidget(make_row({open,
                              make_button("Open folder...", "Open a folder of DICOM files, of cases, or of results.",
                                          [&opening] { opening.ask_to_open_folder(); }),
                              make_label("or drop files on this window", "note"), nullptr}));
  column->addSpacing(16);
  column->addWidget(make_label("SAMPLES", "heading"));
  column->addLayout(cards);
  column->addSpacing(16);
  column->addWidget(recent_list(files, opening));
  column->addStretch(3);
  auto* layout = new QHBoxLayout(this);
  layout->addStretch();
  layout->addLayout(column);
  layout->addStretch();
}

}  // namespace tessera::ui
