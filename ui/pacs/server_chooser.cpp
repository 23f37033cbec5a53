#include "ui/pacs/server_chooser.hpp"

#include <QFormLayout>
#include <QLineEdit>
#include <QSettings>
#include <QSpinBox>

#include "io/pacs/pacs.hpp"
#include "io/pacs/tls_policy.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/file_dialogs.hpp"

namespace tessera::ui {
namespace {

/// A server's settings as controls.
class ServerForm : public QWidget {
 public:
  explicit ServerForm(pacs::Server given) : server(std::move(given)), form_(flush_layout<QFormLayout>(this)) {
    form_->addRow("Name", line_for(server.name, "name", "What to call it here and on the command line."));
    form_->addRow("Its AE title", line_for(server.title, "title", "Its application entity title."));
    form_->addRow("Host", line_for(server.host, "host", "Its name or IPv4 address."));
    form_->addRow("Port", number_for(server.port, "port", "Its DICOM port."));
    form_->addRow("Own AE title",
                  line_for(server.own_title, "own title", "The title by which it knows this computer."));
    QComboBox* way =
        make_choice({"C-GET", "C-MOVE"}, "With C-MOVE the server connects back, so it must know this computer.",
                    [this](int index) { server.move = index == 1; });
    way->setObjectName("retrieve by");
    way->setCurrentIndex(server.move ? 1 : 0);
    form_->addRow("Retrieve by", way);
    form_->addRow("Own port",
                  number_for(server.own_port, "own port", "For C-MOVE. It is open only while one is under way."));
    form_->addRow("Time-out (s)", number_for(server.timeout_s, "time-out", "How long it may be silent."));
    QComboBox* tls = make_choice({"If it is offered", "Required", "Off"},
                                 "Whether the connection is encrypted. Unless it is off, a certificate below or one "
                                 "answer with TLS makes it required.",
                                 [this](int index) { server.tls = static_cast<pacs::Tls>(index); });
    tls->setCurrentIndex(static_cast<int>(server.tls));
    form_->addRow("TLS", tls);
    form_->addRow("Trust",
                  file_for(server.trusted, "trust",
                           "Its certificate or its authority's. It means TLS. Without one, the system's count."));
    form_->addRow("Own certificate", file_for(server.certificate, "certificate", "Only if the server asks for one."));
    form_->addRow("Own key", file_for(server.key, "key", "The key of that certificate."));
  }

  pacs::Server server;

 private:
  QLineEdit* line_for(std::string& value, const char* name, const QString& help) {
    QLineEdit* line = make_line(name, {}, help);
    line->setText(qt(value));
    connect(line, &QLineEdit::textChanged, this,
            [&value](const QString& words) { value = words.trimmed().toStdString(); });
    return line;
  }

  QSpinBox* number_for(int& value, const char* name, const QString& help) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setToolTip(tooltip(help));
    box->setRange(1, 65535);
    box->setValue(value);
    connect(box, &QSpinBox::valueChanged, this, [&value](int number) { value = number; });
    return box;
  }

  QWidget* file_for(std::string& value, const char* name, const QString& help) {
    QLineEdit* line = line_for(value, name, help);
    QPushButton* browse = make_button("...", "Choose the file.", [line] {
      ask_for_files(line, "Choose a PEM file", QFileDialog::ExistingFile, {"PEM (*.pem *.crt *.key)", "All files (*)"},
                    [line](const QStringList& paths) { line->setText(paths.at(0)); });
    });
    browse->setAutoDefault(false);
    return make_row({line, browse});
  }

  QFormLayout* form_;
};

}  // namespace

ServerChooser::ServerChooser()
    : names_(make_choice({}, "Tessera connects to this server and to no other.",
                         [this](int) { list_servers(names_->currentText()); })),
      for_one_(make_row(
          {make_button("Edit...", "Change this server's settings.", [this] { edit(*server(), server()->name); }),
           make_button("Remove", "Forget this server.", [this] { remove(); }),
           make_button("Echo", "Check that it answers.", [this] { try_server(); })})),
      answer_(make_paragraph()) {
  names_->setObjectName("server");
  names_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  answer_->setObjectName("server's answer");
  auto* layout = flush_layout<QVBoxLayout>(this);
  layout->addWidget(make_row(
      {make_label("Server"), names_, make_button("Add...", "Name a server.", [this] { edit({}, {}); }), for_one_}));
  layout->addWidget(answer_);
  for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
  jobs_.failed.listen(this, [this](const QString& cause) { show_text(answer_, cause); });
  list_servers(QSettings().value("server").toString());
}

std::optional<pacs::Server> ServerChooser::server() const {
  return servers_.empty() ? std::nullopt : std::optional(servers_.at(names_->currentIndex()));
}

void ServerChooser::note_answer() {
  if (server())
    show_text(answer_, pacs::uses_tls(*server()) ? "The connection is encrypted with TLS." : pacs::unencrypted_notice);
}

void ServerChooser::list_servers(const QString& chosen) {
  jobs_.cancel();
  try {
    servers_ = pacs::remembered_servers();
    show_text(answer_,
              servers_.empty() ? "Add a server first. Its administrator knows its AE title, host and port." : "");
  } catch (const Error& error) {
    show_text(answer_, error.what());
  }
  names_->clear();
  for (const pacs::Server& one : servers_) names_->addItem(qt(one.name));
  names_->setCurrentText(chosen);
  for_one_->setEnabled(!servers_.empty());
  QSettings().setValue("server", names_->currentText());
  changed();
}

void ServerChooser::edit(const pacs::Server& server, const std::string& old_name, const QString& fault) {
  auto* form = new ServerForm(server);
  ask_with(this, "Server", {form, make_paragraph(fault, "warning")}, [=, this] {
    pacs::Server edited = form->server;
    if (edited.name.empty()) edited.name = edited.title;
    try {
      const bool adds_certificate = edited.trusted != server.trusted && !edited.trusted.empty();
      if (edited.tls == pacs::Tls::off && adds_certificate)
        throw Error("a certificate to trust means TLS, which is off");
      if (edited.name != old_name && std::ranges::count(servers_, edited.name, &pacs::Server::name) > 0)
        throw Error("another server has that name");
      pacs::remember(edited);
      if (!old_name.empty() && old_name != edited.name) pacs::forget(old_name);
      list_servers(qt(edited.name));
    } catch (const Error& error) {
      edit(edited, old_name, QString("Not saved: %1.").arg(error.what()));
    }
  });
}

void ServerChooser::remove() try {
  pacs::forget(server()->name);
  list_servers({});
} catch (const Error& error) {
  show_text(answer_, error.what());
}

void ServerChooser::try_server() {
  show_text(answer_, "Asking...");
  jobs_.start([this, chosen = *server()](Context& context) {
    const QString how = pacs::echo(chosen, context) ? " answers, with TLS." : " answers, without encryption.";
    return [this, words = qt(chosen.address()) + how] { show_text(answer_, words); };
  });
}

}  // namespace tessera::ui
