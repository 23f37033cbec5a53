"""Writes transformers_values.hpp: what the package transformers makes of the pictures in tests/core/network_test.cpp.

It needs torch and transformers, and fetches both models.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

SAM, DINO = "facebook/sam2.1-hiera-tiny", "facebook/dinov2-small"
KEPT = 48  # Values of each tensor, evenly spaced.


def picture(side: int, frame: int = 0) -> Any:
    """A striped disc that moves over a chequered slope, as the networks take it."""
    y, x = np.mgrid[:side, :side]
    inside = (x - side * 2 // 5 - 12 * frame) ** 2 + (y - side // 2) ** 2 < (side // 5) ** 2
    ground = [x * 150 // side + (x // 24 + y // 40) % 2 * 50, y * 200 // side, (x + 2 * y) % 90]
    disc = [230 - y // 6 % 2 * 40, 90 + x % 32, 60 + 0 * x]
    colours = np.where(inside, disc, ground) / 255
    standard = (colours.T - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(standard.T[None], dtype=torch.float32)


def prompted() -> dict[str, Any]:
    model = transformers.Sam2Model.from_pretrained(SAM).eval()
    model.mask_decoder.dynamic_multimask_via_stability = False
    embedded = {"image_embeddings": model.get_image_embeddings(picture(1024))}
    # It adds half a pixel to every place, and a box counts from the pixels' edges.
    boxed = model(**embedded, input_boxes=torch.tensor([[[200.0, 300, 620, 720]]]) - 0.5, multimask_output=False)
    points, labels = torch.tensor([[[[400.0, 500], [560, 520]]]]), torch.tensor([[[1, 0]]])
    first = model(**embedded, input_points=points[:, :, :1], input_labels=labels[:, :, :1])
    best = first.pred_masks[:, 0, first.iou_scores.argmax()][:, None]
    second = model(**embedded, input_points=points, input_labels=labels, input_masks=best, multimask_output=False)
    return {"sam_click": best, "sam_two_clicks": second.pred_masks, "sam_box": boxed.pred_masks}


def followed() -> dict[str, Any]:
    config = transformers.Sam2VideoConfig.from_pretrained(SAM)
    config.image_size = config.prompt_encoder_config.image_size = 512
    config.vision_config.backbone_feature_sizes = [[128, 128], [64, 64], [32, 32]]
    config.memory_attention_rope_feat_sizes = [32, 32]
    model = transformers.Sam2VideoModel.from_pretrained(SAM, config=config).eval()
    # A video of under 16 frames would have its distances scaled to its length.
    video = torch.cat([picture(512, frame) for frame in range(16)])
    session = transformers.Sam2VideoInferenceSession(video, 512, 512, dtype=torch.float32)
    click = {"point_coords": torch.tensor([[[[200.0, 250]]]]), "point_labels": torch.tensor([[[1]]])}
    session.add_point_inputs(session.obj_id_to_idx(1), 0, click)
    session.obj_with_new_inputs = [1]
    return {"sam_fourth_frame": [model(session, frame_idx=frame).pred_masks for frame in range(4)][-1]}


def array_lines(name: str, tensor: Any) -> str:
    values = tensor.flatten()
    kept = ", ".join(f"{values[(len(values) - 1) * i // (KEPT - 1)]:.4f}" for i in range(KEPT))
    return f"constexpr std::array {name}{{{kept}}};\n"


with torch.no_grad():
    features = transformers.AutoModel.from_pretrained(DINO).eval()(picture(448)).last_hidden_state[0, 1:]
    tensors = prompted() | followed() | {"dino_features": features}
Path(__file__).with_suffix(".hpp").write_text(
    f"// Written by transformers_values.py, with transformers {transformers.__version__}.\n"
    "#pragma once\n\n#include <array>\n\nnamespace tessera::reference {\n\n"
    + "".join(array_lines(name, tensor) for name, tensor in tensors.items())
    + "\n}  // namespace tessera::reference\n"
)
