#include "io/pacs/association.hpp"

#include "core/base/text.hpp"
#include "io/formats/dicom/writer.hpp"
#include "io/pacs/tls_policy.hpp"

namespace tessera::pacs {
namespace {

bool is_condition(const OFCondition& condition, const OFCondition& kind) {
  return condition.module() == kind.module() && condition.code() == kind.code();
}

/// DCMTK's messages are a chain of causes, of which the last says most.
std::string last_cause(const OFCondition& condition) {
  const std::string all = condition.text();
  const std::size_t start = all.rfind(": ");
  return all.substr(start == std::string::npos ? all.rfind('\n') + 1 : start + 2);
}

}  // namespace

OFList<OFString> as_dcmtk_list(const std::vector<std::string>& words) {
  OFList<OFString> list;
  for (const std::string& word : words) list.push_back(word.c_str());
  return list;
}

std::string status_text(Uint16 status) {
  const char* meaning = "it failed";
  if (status >> 8 == 0xA7) meaning = "it is out of resources";
  if (status >> 8 == 0xA9) meaning = "it did not understand the data";
  if (DICOM_WARNING_STATUS(status)) meaning = "it gave a warning";
  if (status >> 12 == 0xC) meaning = "it could not process the request";
  if (status == 0x0122) meaning = "it does not take this kind of object";
  if (status == 0x0124) meaning = "it does not allow this";
  if (status == 0xA801) meaning = "it does not know where to send to";
  if (status == 0xFE00) meaning = "it was cancelled";
  return text("{}, status {:04X}", meaning, status);
}

DcmDataset query_of(const char* level, const std::vector<std::pair<DcmTagKey, std::string>>& keys) {
  DcmDataset query;
  const io::Item item(query);
  item.set(DCM_QueryRetrieveLevel, level);
  for (const auto& [tag, value] : keys) item.set(tag, value);
  if (query.containsExtendedCharacters()) item.set(DCM_SpecificCharacterSet, "ISO_IR 192");
  return query;
}

class Association::Client : public DcmSCU {
 public:
  explicit Client(Watchdog& watchdog) : watchdog_(watchdog) {}

  std::function<void(io::Tags)> on_match;
  std::function<Uint16(DcmDataset&)> on_object;
  std::exception_ptr interruption;  ///< What `on_match` threw.
  Tally tally;

  OFCondition handleFINDResponse(T_ASC_PresentationContextID /*id*/, QRResponse* response, OFBool& more) override {
    more = note(response->m_status);
    try {
      if (more && response->m_dataset) on_match(response->m_dataset);
    } catch (...) {
      interruption = std::current_exception();
      more = OFFalse;
    }
    return EC_Normal;
  }

  OFCondition handleCGETResponse(T_ASC_PresentationContextID /*id*/, RetrieveResponse* response,
                                 OFBool& more) override {
    more = note(response->m_status);
    tally.completed = response->m_numberOfCompletedSubops + response->m_numberOfWarningSubops;
    tally.failed = response->m_numberOfFailedSubops;
    return EC_Normal;
  }

  OFCondition handleMOVEResponse(T_ASC_PresentationContextID id, RetrieveResponse* response, OFBool& more) override {
    return handleCGETResponse(id, response, more);
  }

  OFCondition handleSTORERequest(T_ASC_PresentationContextID /*id*/, DcmDataset* incoming, OFBool& /*more*/,
                                 Uint16& status) override {
    const std::unique_ptr<DcmDataset> object(incoming);
    status = on_object(*object);
    watchdog_.note_traffic();
    return EC_Normal;
  }

 private:
  /// Returns whether more responses will follow.
  bool note(Uint16 status) {
    watchdog_.note_traffic();
    tally.status = status;
    return DICOM_PENDING_STATUS(status);
  }

  void notifySENDProgress(unsigned long /*bytes*/) override { watchdog_.note_traffic(); }
  void notifyRECEIVEProgress(unsigned long /*bytes*/) override { watchdog_.note_traffic(); }

  Watchdog& watchdog_;
};

Association::Association(const Server& server, const std::vector<Proposal>& proposals, Context& context)
    : server_(server), context_(context), watchdog_(server.timeout_s, context.stop) {
  check(server);
  io::start_dcmtk();
  OFCondition result = connect(proposals, uses_tls(server));
  if (result.good()) return;
  std::string cause = why_not_connected(result);
  // A port that speaks TLS hangs up on a plain greeting, which holds nothing but the two titles.
  const bool hung_up = transport_->connected() && !watchdog_.timed_out() &&
                       !is_condition(result, DUL_ASSOCIATIONREJECTED) &&
                       !is_condition(result, NET_EC_NoAcceptablePresentationContexts);
  if (server.tls == Tls::automatic && !encrypted_ && hung_up && !context.stop.stop_requested()) {
    result = connect(proposals, true);
    if (result.good()) return;
    if (transport_->saw_certificate()) cause = why_not_connected(result);
  }
  context.check();
  throw failure(cause);
}

Association::~Association() {
  // DCMTK would otherwise wait for an answer to its goodbye.
  if (broken_) watchdog_.cut(Side::calling);
  if (!broken_) client_->releaseAssociation();
}

OFCondition Association::connect(const std::vector<Proposal>& proposals, bool encrypted) {
  client_.reset();
  transport_.emplace(server_, Side::calling, encrypted, watchdog_);
  encrypted_ = encrypted;
  client_ = std::make_unique<Client>(watchdog_);
  client_->setAETitle(server_.own_title.c_str());
  client_->setPeerAETitle(server_.title.c_str());
  client_->setPeerHostName(server_.host.c_str());
  client_->setPeerPort(server_.port);
  // This alone cannot be cut short, so it is kept brief.
  client_->setConnectionTimeout(std::min(server_.timeout_s, 5));
  client_->setACSETimeout(server_.timeout_s + 1U);
  client_->setMaxReceivePDULength(ASC_MAXIMUMPDUSIZE);
  for (const Proposal& one : proposals)
    client_->addPresentationContext(one.class_uid.c_str(), as_dcmtk_list(one.syntaxes),
                                    one.incoming ? ASC_SC_ROLE_SCP : ASC_SC_ROLE_DEFAULT);
  OFCondition result = client_->initNetwork();
  if (result.good()) result = client_->useSecureConnection(&*transport_);
  if (result.good()) result = client_->negotiateAssociation();
  if (transport_->saw_certificate()) note_answer_with_tls(server_);
  return result;
}

std::string Association::why_not_connected(const OFCondition& condition) const {
  if (!transport_->connected())
    return text("no connection could be made to {}:{} ({})", server_.host, server_.port, last_cause(condition));
  if (watchdog_.timed_out()) return text("timed out: it did not answer within {} s", server_.timeout_s);
  if (!transport_->certificate_fault().empty())
    return text("its certificate is not trusted ({}); name the file of that certificate or of its authority",
                transport_->certificate_fault());
  if (is_condition(condition, DUL_ASSOCIATIONREJECTED))
    return text("it refused the association; check that its AE title is {}, and that it knows this computer as {}",
                server_.title, server_.own_title);
  if (is_condition(condition, NET_EC_NoAcceptablePresentationContexts))
    return "it offers none of the services or kinds of object that this needs";
  if (transport_->saw_certificate())
    return "it dropped the connection after showing its certificate; it may want one from this computer";
  if (!encrypted_) return "it dropped the connection; check that this is its DICOM port, and whether it needs TLS";
  if (server_.tls == Tls::automatic && has_answered_with_tls(server_))
    return "it has answered with TLS before, and does not now, so nothing was sent; if that is as it should be, turn "
           "TLS off for it";
  return "it dropped the connection; it may not offer TLS on this port";
}

T_ASC_PresentationContextID Association::context_for(const char* class_uid, const char* service) {
  const T_ASC_PresentationContextID id = client_->findPresentationContextID(class_uid, "");
  if (id == 0) throw failure(text("it does not offer {}", service));
  client_->tally = {};
  watchdog_.note_traffic();
  return id;
}

void Association::require(const OFCondition& condition) {
  // Some of DCMTK's loops end quietly when the connection does.
  if (condition.good() && !client_->interruption && !DICOM_PENDING_STATUS(client_->tally.status)) return;
  broken_ = true;
  context_.check();
  if (client_->interruption) std::rethrow_exception(client_->interruption);
  if (watchdog_.timed_out()) throw failure(text("timed out: it was silent for {} s", server_.timeout_s));
  if (is_condition(condition, DUL_PEERABORTEDASSOCIATION))
    throw failure(
        text("it dropped the connection; if it always does, it may not allow {} to do this", server_.own_title));
  throw failure(text("the connection was dropped ({})", last_cause(condition)));
}

void Association::echo() { require(client_->sendECHORequest(context_for(UID_VerificationSOPClass, "C-ECHO"))); }

Uint16 Association::find(DcmDataset& query, const std::function<void(io::Tags)>& take) {
  const auto id = context_for(UID_FINDStudyRootQueryRetrieveInformationModel, "searching by C-FIND");
  client_->on_match = take;
  require(client_->sendFINDRequest(id, &query, nullptr));
  return client_->tally.status;
}

Tally Association::get(DcmDataset& query, const std::function<Uint16(DcmDataset&)>& store) {
  const auto id = context_for(UID_GETStudyRootQueryRetrieveInformationModel, "C-GET; try C-MOVE");
  client_->on_object = store;
  require(client_->sendCGETRequest(id, &query, nullptr));
  return client_->tally;
}

Tally Association::move(DcmDataset& query) {
  const auto id = context_for(UID_MOVEStudyRootQueryRetrieveInformationModel, "C-MOVE; try C-GET");
  require(client_->sendMOVERequest(id, server_.own_title.c_str(), &query, nullptr));
  return client_->tally;
}

std::optional<Uint16> Association::store(DcmDataset& object) {
  const OFString class_uid = io::Tags(&object).text(DCM_SOPClassUID).c_str();
  const DcmXfer syntax(object.getCurrentXfer());
  T_ASC_PresentationContextID id = client_->findPresentationContextID(class_uid, syntax.getXferID());
  for (const std::string& plain : syntax.usesEncapsulatedFormat() ? std::vector<std::string>() : Proposal().syntaxes) {
    if (id == 0) id = client_->findPresentationContextID(class_uid, plain.c_str());
  }
  if (id == 0) return {};
  Uint16 status = 0;
  watchdog_.note_traffic();
  require(client_->sendSTORERequest(id, "", &object, status));
  return status;
}

}  // namespace tessera::pacs
