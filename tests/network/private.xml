<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" name="5ec" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" allowed_cpuset="0x3" allowed_nodeset="0x1">
    <info name="HostName" value="5ec"/>
    <info name="DMIProductSerial" value="5ec"/>
    <info name="LinuxCgroup" value="/slurm/uid_5ec"/>
    <info name="ProcessName" value="/home/5ec/app"/>
    <info name="SomethingNew" value="5ec"/>
    <object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1">
      <info name="DAXDevice" value="5ec"/>
    </object>
    <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
      <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
    </object>
    <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1">
      <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
    </object>
    <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-07]">
      <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00">
        <object type="OSDev" name="mlx5_0" osdev_type="3">
          <info name="SysImageGUID" value="248a:0703:005e:c5ec"/>
          <info name="Port1State" value="4"/>
          <info name="Port1LID" value="0x5ec"/>
          <info name="Port1GID0" value="fe80:0000:0000:0000:248a:0703:0000:05ec"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00">
        <object type="OSDev" name="mlx5_1" osdev_type="3">
          <info name="SysImageGUID" value="248a:0703:005e:c5ec"/>
          <info name="Port1State" value="4"/>
          <info name="Port1LID" value="0x5ec"/>
          <info name="Port1GID0" value="fe80:0000:0000:0000:248a:0703:0000:05ec"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00">
        <object type="OSDev" name="mlx5_2" osdev_type="3">
          <info name="SysImageGUID" value="248a:0703:005e:d5ec"/>
          <info name="Port1State" value="4"/>
          <info name="Port1LID" value="0x5ec"/>
          <info name="Port1GID0" value="fe80:0000:0000:0000:248a:0703:0000:05ec"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:04:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00">
        <object type="OSDev" name="mlx5_3" osdev_type="3">
          <info name="SysImageGUID" value="248a:0703:005e:e5ec"/>
          <info name="Port1State" value="1"/>
          <info name="Port1LID" value="0x5ec"/>
          <info name="Port1GID0" value="fe80:0000:0000:0000:248a:0703:0000:05ec"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:05:00.0" pci_type="0302 [10de:20b0] [10de:134f] a1">
        <object type="OSDev" name="nvml0" osdev_type="1">
          <info name="NVIDIAUUID" value="GPU-1b4e28ba-2fa1-11d2-883f-0016d35ec427"/>
          <info name="NVIDIASerial" value="5ec"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:06:00.0" pci_type="0200 [8086:1521] [8086:0000] 01">
        <object type="OSDev" name="enx0011223345ec" osdev_type="2">
          <info name="Address" value="00:11:22:33:45:ec"/>
        </object>
      </object>
    </object>
  </object>
</topology>
