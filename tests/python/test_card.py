"""CuPy and PyTorch. These skip without their package, and most without a GPU."""

import numpy as np
import pytest

import tessera


def traffic():
    status = tessera.gpu()
    return np.array([status["uploaded"], status["downloaded"]])


@pytest.mark.parametrize("cut", [{}, {"regions": 30}, {"depth": 5}])
def test_a_cupy_array_goes_through_the_watershed_and_back_with_no_transfer(card, cut):
    cupy = pytest.importorskip("cupy")
    host = np.asarray(tessera.sample("torso"))
    # A view that starts at an odd address.
    array = cupy.concatenate([cupy.zeros(1, host.dtype), cupy.asarray(host).ravel()])[1:].reshape(host.shape)
    before = traffic()
    result = tessera.watershed(array, **cut)
    labels = cupy.from_dlpack(result.labels)
    assert list(traffic() - before) == [0, 0]
    assert cupy.from_dlpack(result.labels).data.ptr == labels.data.ptr
    del result
    assert np.array_equal(labels.get(), tessera.watershed(host, device="cpu", **cut).labels)


@pytest.mark.parametrize("kind", ["bool", "uint8", "float32"])
@pytest.mark.parametrize("box", [{}, {"roi": (20, 150, 10, 110, 5, 90)}])
def test_a_cupy_array_with_a_mask_goes_through_the_watershed_with_no_transfer(card, kind, box):
    cupy = pytest.importorskip("cupy")
    host = np.asarray(tessera.sample("torso"))
    body = (host > -500).astype(kind)
    array, mask = cupy.asarray(host), cupy.asarray(body)
    before = traffic()
    labels = cupy.from_dlpack(tessera.watershed(array, mask=mask, regions=30, **box).labels)
    assert list(traffic() - before) == [0, 0]
    assert np.array_equal(labels.get(), tessera.watershed(host, mask=body, regions=30, device="cpu", **box).labels)


def test_a_task_waits_for_what_another_stream_is_writing(card):
    torch = pytest.importorskip("torch")
    tensor = torch.zeros((64, 64, 64), device="cuda")
    image = tessera.Image(tensor)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        tensor += 5
    doubled = torch.from_dlpack(tessera.calculate(image, expression="2 * b1").result)
    assert doubled.is_cuda and bool((doubled == 10).all())


@pytest.mark.parametrize("reader", ["asarray", "save", "statistics", "apply", "dlpack"])
def test_every_reader_waits_for_what_another_stream_is_writing(card, tmp_path, reader):
    cupy = pytest.importorskip("cupy")
    array = cupy.zeros((16, 16, 16), "uint8")
    image = tessera.Image(array, spacing=(1, 1, 1))
    identity = tmp_path / "identity.tfm"
    identity.write_text(
        "#Insight Transform File V1.0\nTransform: AffineTransform_double_3_3\n"
        "Parameters: 1 0 0 0 1 0 0 0 1 0 0 0\nFixedParameters: 0 0 0\n"
    )

    def saved():
        tessera.save(image, tmp_path / "image.nii")
        return np.asarray(tessera.open(tmp_path / "image.nii")).sum()

    read = {
        "asarray": lambda: np.asarray(image).sum(),
        "save": saved,
        "statistics": lambda: sum(image.statistics()["voxels"]),
        "apply": lambda: np.asarray(tessera.apply(image, identity, like=image)).sum(),
        "dlpack": lambda: cupy.from_dlpack(image).get().sum(),
    }[reader]
    fill_late = cupy.ElementwiseKernel(
        "", "uint8 value", "long long start = clock64(); while (clock64() - start < 500000000) {} value = 1;"
    )
    with cupy.cuda.Stream(non_blocking=True):
        fill_late(array)
    assert read() == array.size


def test_takers_of_dlpack_are_told_that_an_image_is_read_only(voxels):
    image = tessera.Image(voxels)
    assert not np.from_dlpack(image).flags.writeable
    assert "dltensor" in repr(image.__dlpack__())


@pytest.mark.filterwarnings("ignore:Unless the scan is skull-stripped")
def test_results_are_handed_out_on_the_card_whatever_the_host_did_with_them(card, voxels):
    cupy = pytest.importorskip("cupy")

    def chain(array):
        doubled = tessera.calculate(array, expression="2 * b1").result
        classes = tessera.bcfcm(doubled, device="cpu").labels
        regions = tessera.watershed(doubled, regions=3).labels
        return doubled, classes, regions

    for on_card, on_host in zip(chain(cupy.asarray(voxels)), chain(voxels), strict=True):
        assert np.array_equal(on_card, on_host)
        assert (on_card.device, on_host.device) == ("cuda:0", "cpu")
        assert np.array_equal(cupy.from_dlpack(on_card).get(), on_host)


def test_a_tensor_on_the_host_is_shared():
    torch = pytest.importorskip("torch")
    tensor = torch.rand((9, 10, 11), requires_grad=True)
    assert torch.from_dlpack(tessera.Image(tensor)).data_ptr() == tensor.data_ptr()
