#pragma once

#include "io/pacs/server.hpp"
#include "ui/jobs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// Chooses among the remembered servers, and adds, edits, removes and tries them.
class ServerChooser : public QWidget {
 public:
  ServerChooser();

  Signal<> changed;

  /// None only if none is remembered.
  std::optional<pacs::Server> server() const;

  /// To be called when the server has answered: says under its name if that was not encrypted.
  void note_answer();

 private:
  /// Reads them again, and chooses the one with this name.
  void list_servers(const QString& chosen);
  /// `fault` is what was wrong with the last answer.
  void edit(const pacs::Server& server, const std::string& old_name, const QString& fault = {});
  void remove();
  void try_server();

  std::vector<pacs::Server> servers_;
  QComboBox* names_;
  QWidget* for_one_;
  QLabel* answer_;
  Jobs jobs_;
};

}  // namespace tessera::ui
