<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
    <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
    <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
    <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]">
      <object type="PCIDev" pci_busid="0000:3b:00.0" pci_type="0302 [10de:0001] [0000:0000] 00">
        <object type="OSDev" name="cuda0" osdev_type="5"/>
      </object>
      <object type="PCIDev" pci_busid="0000:3c:00.0" pci_type="0207 [15b3:0001] [0000:0000] 00"/>
    </object>
  </object>
</topology>
