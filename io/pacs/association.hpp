#pragma once

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmnet/scu.h>

#include "core/task/context.hpp"
#include "io/formats/dicom/dataset.hpp"
#include "io/pacs/transport.hpp"

namespace tessera::pacs {

/// A service or a kind of object, with the transfer syntaxes to offer for it.
struct Proposal {
  std::string class_uid;
  std::vector<std::string> syntaxes{UID_LittleEndianExplicitTransferSyntax, UID_LittleEndianImplicitTransferSyntax};
  bool incoming = false;  ///< The server is to send such objects.
};

OFList<OFString> as_dcmtk_list(const std::vector<std::string>& words);

/// A DIMSE status in words, with its number.
std::string status_text(Uint16 status);

/// A query at "STUDY", "SERIES" or "IMAGE" level. A key with an empty value matches all, and asks for the server's.
DcmDataset query_of(const char* level, const std::vector<std::pair<DcmTagKey, std::string>>& keys);

/// How a C-GET or C-MOVE ended.
struct Tally {
  Uint16 status = 0;
  int completed = 0, failed = 0;
};

/// One conversation with a server. The server and the context must outlive it.
class Association {
 public:
  Association(const Server& server, const std::vector<Proposal>& proposals, Context& context);
  ~Association();
  Association(const Association&) = delete;
  Association& operator=(const Association&) = delete;

  bool encrypted() const { return encrypted_; }
  Watchdog& watchdog() { return watchdog_; }

  void echo();
  /// Calls `take` for each match, and returns the final status.
  Uint16 find(DcmDataset& query, const std::function<void(io::Tags)>& take);
  /// `store` gets each object that arrives, and returns the status to answer with. It must not throw.
  Tally get(DcmDataset& query, const std::function<Uint16(DcmDataset&)>& store);
  Tally move(DcmDataset& query);
  /// The server's status, or nothing if it takes no such object.
  std::optional<Uint16> store(DcmDataset& object);

  /// An error that names the server.
  io::FileError failure(const std::string& cause) const { return {server_.label(), cause}; }

 private:
  class Client;

  OFCondition connect(const std::vector<Proposal>& proposals, bool encrypted);
  std::string why_not_connected(const OFCondition& condition) const;
  T_ASC_PresentationContextID context_for(const char* class_uid, const char* service);
  /// Throws unless the exchange went through.
  void require(const OFCondition& condition);

  const Server& server_;
  Context& context_;
  Watchdog watchdog_;
  std::optional<Transport> transport_;
  std::unique_ptr<Client> client_;
  bool encrypted_ = false, broken_ = false;
};

}  // namespace tessera::pacs
