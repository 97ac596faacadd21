package dev.squire.commit;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;
import java.util.OptionalLong;

/**
 * A protobuf message that is edited field by field. Squire's typed messages would not do: they drop
 * what they take for a default, such as an empty marker in a fragment.
 */
final class RawMessage {
  private final UnknownFieldSet.Builder fields;

  RawMessage() {
    this.fields = UnknownFieldSet.newBuilder();
  }

  /** The bytes must have been parsed as their type before. */
  RawMessage(ByteString bytes) {
    try {
      this.fields = UnknownFieldSet.parseFrom(bytes).toBuilder();
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException(e);
    }
  }

  OptionalLong number(int field) {
    List<Long> values = get(field).getVarintList();
    return values.isEmpty() ? OptionalLong.empty() : OptionalLong.of(values.get(values.size() - 1));
  }

  /** The values of a field that holds messages, strings or bytes. */
  List<ByteString> all(int field) {
    return get(field).getLengthDelimitedList();
  }

  RawMessage set(int field, long number) {
    fields.addField(field, UnknownFieldSet.Field.newBuilder().addVarint(number).build());
    return this;
  }

  RawMessage set(int field, String text) {
    return set(field, List.of(ByteString.copyFromUtf8(text)));
  }

  RawMessage set(int field, RawMessage message) {
    return set(field, List.of(message.bytes()));
  }

  RawMessage set(int field, List<ByteString> values) {
    UnknownFieldSet.Field.Builder all = UnknownFieldSet.Field.newBuilder();
    values.forEach(all::addLengthDelimited);
    fields.addField(field, all.build());
    return this;
  }

  RawMessage clear(int field) {
    fields.clearField(field);
    return this;
  }

  ByteString bytes() {
    return fields.build().toByteString();
  }

  private UnknownFieldSet.Field get(int field) {
    return fields.build().getField(field);
  }
}
