// Hidden tests that run in a process of their own.
#pragma once

#include <QApplication>
#include <QProcess>
#include <QTest>

#include "io/file/path.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

/// A folder that this process and those that it starts share.
inline io::Path shared_home() { return qgetenv("TESSERA_TEST_HOME").toStdString(); }

/// Runs one, and kills it once it says so.
inline void kill_during(const QString& test, int after_ms) {
  QProcess victim;
  victim.start(QApplication::applicationFilePath(), {test});
  while (!victim.readAllStandardOutput().contains("kill me")) REQUIRE(victim.waitForReadyRead(120'000));
  QTest::qWait(after_ms);
  victim.kill();
  victim.waitForFinished();
}

}  // namespace tessera::test
