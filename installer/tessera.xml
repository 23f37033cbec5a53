<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tessera">
    <comment>Tessera workspace</comment>
    <icon name="tessera"/>
    <glob pattern="*.tessera"/>
  </mime-type>
  <mime-type type="application/x-nifti">
    <comment>NIfTI image</comment>
    <glob pattern="*.nii"/>
    <glob pattern="*.nii.gz"/>
  </mime-type>
  <mime-type type="application/x-uff">
    <comment>Ultrasound channel data</comment>
    <glob pattern="*.uff"/>
  </mime-type>
</mime-info>
