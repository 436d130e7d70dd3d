%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
trace:
  type:
    $include: [stdint.yaml, stdreal.yaml, stdmisc.yaml]
    native-byte-order: little-endian
    clock-types:
      counter:
        $c-type: uint64_t
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: counter
        $features:
          event-record:
            type-id-field-type: byte-packed-uint16
            timestamp-field-type: byte-packed-uint64
        event-record-types:
          ints:
            payload-field-type:
              class: structure
              members:
                - a: byte-packed-uint32
                - b: byte-packed-uint64
                - c: byte-packed-uint16
          mixed:
            payload-field-type:
              class: structure
              members:
                - id: byte-packed-uint32
                - path: string
                - load: {field-type: {class: real, size: 64, alignment: 8}}
          blob:
            payload-field-type:
              class: structure
              members:
                - data: {field-type: {class: dynamic-array, element-field-type: uint8}}
          bits:
            payload-field-type:
              class: structure
              members:
                - a: {field-type: {class: unsigned-integer, size: 3}}
                - b: {field-type: {class: unsigned-integer, size: 11}}
                - c: {field-type: {class: unsigned-integer, size: 1}}
                - d: {field-type: {class: unsigned-integer, size: 27}}
                - e: {field-type: {class: unsigned-integer, size: 6}}
