"""SAM 2.1 in Hugging Face's transformers, with the same weights, sizes and precision as Tessera's."""

from typing import Any

import numpy as np
import torch
import transformers

from harness import Array, Job, time_cpu

SAM = "facebook/sam2.1-hiera-tiny"
DEVICE = "cuda"


def standardised(colours: Array) -> Array:
    """From 0 to 1, with the channels before the rows."""
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=DEVICE)[..., None, None]
    return (colours - mean) / deviation


def outline(logits: Array, side: int) -> Array:
    return (torch.nn.functional.interpolate(logits, (side, side), mode="bilinear") > 0).cpu()


def loaded(kind: Any, **settings: Any) -> Any:
    torch.set_grad_enabled(False)
    torch.backends.cuda.matmul.allow_tf32 = True
    return kind.from_pretrained(SAM, **settings).eval().to(DEVICE)


class Clicker:
    """On a tile of random bytes, since the time does not depend on what it shows."""

    def __init__(self) -> None:
        self.model = loaded(transformers.Sam2Model)
        self.tile = torch.randint(0, 256, (1, 3, 1024, 1024), dtype=torch.uint8)
        self.embedding = self.embed()
        self.click(self.embedding)

    def embed(self) -> Array:
        return self.model.get_image_embeddings(standardised(self.tile.to(DEVICE) / 255))

    def click(self, embedding: Array) -> Array:
        point, label = torch.tensor([[[[300.0, 300.0]]]], device=DEVICE), torch.tensor([[[1]]], device=DEVICE)
        found = self.model(image_embeddings=embedding, input_points=point, input_labels=label)
        return outline(found.pred_masks[:, 0, found.iou_scores.argmax()][:, None], 1024)


def new_view(_: Job) -> dict[str, Any]:
    clicker = Clicker()
    return time_cpu(lambda: clicker.click(clicker.embed())).row("", "from bytes on the host to a mask there")


def pointer(_: Job) -> dict[str, Any]:
    clicker = Clicker()
    return time_cpu(lambda: clicker.click(clicker.embedding)).row("", "from a click to a mask on the host")


def organ(_: Job) -> dict[str, Any]:
    config = transformers.Sam2VideoConfig.from_pretrained(SAM)
    config.image_size = config.prompt_encoder_config.image_size = 512
    config.vision_config.backbone_feature_sizes = [[128, 128], [64, 64], [32, 32]]
    config.memory_attention_rope_feat_sizes = [32, 32]
    model = loaded(transformers.Sam2VideoModel, config=config)
    model.num_maskmem = 3
    # The case's input is not kept, and the time does not depend on what the slices show.
    slices = torch.from_numpy(np.random.default_rng(1).integers(-160, 240, (100, 1, 512, 512), np.int16))
    corners = torch.tensor([[[[180.0, 140.0], [440.0, 410.0]]]], device=DEVICE)
    box = {"point_coords": corners, "point_labels": torch.tensor([[[2, 3]]], device=DEVICE)}

    def follow() -> list[Array]:
        video = standardised((slices.to(DEVICE) + 160) / 400)
        places = dict.fromkeys(("inference_device", "inference_state_device", "video_storage_device"), DEVICE)
        session = transformers.Sam2VideoInferenceSession(video, 512, 512, dtype=torch.float32, **places)
        session.add_point_inputs(session.obj_id_to_idx(1), 0, box)
        session.obj_with_new_inputs = [1]
        return [outline(model(session, frame_idx=index).pred_masks, 512) for index in range(len(slices))]

    follow()
    return time_cpu(follow).row("", "100 slices at 512 with three memories, without the random walker")
