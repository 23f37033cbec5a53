#include "io/pacs/listener.hpp"

#include <dcmtk/dcmnet/scp.h>

#include "core/base/text.hpp"

namespace tessera::pacs {

class Listener::Receiver : public DcmSCP {
 public:
  Receiver(Watchdog& watchdog, std::function<Uint16(DcmDataset&)> store)
      : watchdog_(watchdog), store_(std::move(store)) {}

  std::atomic<bool> finished = false;

 private:
  OFCondition handleIncomingCommand(T_DIMSE_Message* message, const DcmPresentationContextInfo& about) override {
    if (message->CommandField != DIMSE_C_STORE_RQ) return DcmSCP::handleIncomingCommand(message, about);
    T_DIMSE_C_StoreRQ& request = message->msg.CStoreRQ;
    DcmDataset object;
    DcmDataset* into = &object;
    const OFCondition received = receiveSTORERequest(request, about.presentationContextID, into);
    return received.good() ? sendSTOREResponse(about.presentationContextID, request, store_(object)) : received;
  }

  OFBool checkCalledAETitleAccepted(const OFString& called) override { return called == getAETitle(); }
  void notifyRECEIVEProgress(unsigned long /*bytes*/) override { watchdog_.note_traffic(); }
  OFBool stopAfterCurrentAssociation() override { return finished; }
  OFBool stopAfterConnectionTimeout() override { return finished; }

  Watchdog& watchdog_;
  std::function<Uint16(DcmDataset&)> store_;
};

Listener::Listener(const Server& server, const std::vector<Proposal>& kinds, Association& association,
                   std::function<Uint16(DcmDataset&)> store)
    : watchdog_(association.watchdog()),
      transport_(server, Side::listening, association.encrypted(), watchdog_),
      receiver_(std::make_unique<Receiver>(watchdog_, std::move(store))) {
  if (association.encrypted() && server.certificate.empty())
    throw association.failure("C-MOVE with TLS needs a certificate and key for this computer; C-GET does not");
  receiver_->setAETitle(server.own_title.c_str());
  receiver_->setPort(server.own_port);
  receiver_->setHostLookupEnabled(OFFalse);
  receiver_->setMaxReceivePDULength(ASC_MAXIMUMPDUSIZE);
  receiver_->setConnectionBlockingMode(DUL_NOBLOCK);
  receiver_->setConnectionTimeout(1);
  receiver_->setEnableVerification();
  receiver_->getConfig().setTransportLayer(&transport_);
  for (const Proposal& kind : kinds)
    receiver_->addPresentationContext(kind.class_uid.c_str(), as_dcmtk_list(kind.syntaxes));
  if (receiver_->openListenPort().bad())
    throw association.failure(
        text("port {} cannot be opened to receive on; another program may have it", server.own_port));
  receiving_ = std::async(std::launch::async, [this] { receiver_->acceptAssociations(); });
}

Listener::~Listener() {
  receiver_->finished = true;
  // The server gets a moment to say goodbye.
  while (receiving_.wait_for(std::chrono::milliseconds(300)) != std::future_status::ready)
    watchdog_.cut(Side::listening);
}

}  // namespace tessera::pacs
