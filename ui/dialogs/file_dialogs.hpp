// None of these blocks: each calls back if it is answered, and deletes itself.
#pragma once

#include <QFileDialog>
#include <functional>

#include "io/file/path.hpp"

namespace tessera::ui {

inline io::Path path_of(const QString& path) { return QFile::encodeName(path).toStdString(); }

/// Asks for existing files or a folder, starting where the last dialog ended.
void ask_for_files(QWidget* window, const QString& title, QFileDialog::FileMode mode, const QStringList& filters,
                   const std::function<void(const QStringList& paths)>& chosen);

/// Asks for a name to write to, which is given the ending of the chosen filter if it has none. If only that makes it
/// the name of an existing file, `refused` gets the reason.
void ask_for_new_file(QWidget* window, const QString& title, const QString& name, const QStringList& filters,
                      const std::function<void(const QString& path, const QString& filter)>& chosen,
                      const std::function<void(const QString& reason)>& refused);

}  // namespace tessera::ui
