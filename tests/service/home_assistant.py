"""Home Assistant's core with its MQTT integration, which prints each state that it writes.

It runs in an environment of its own: `python home_assistant.py FOLDER PORT`.
"""

import asyncio
import json
import logging
import sys


async def main(folder, port):
    from homeassistant import auth, bootstrap, config_entries, core, loader
    from homeassistant.components import image
    from homeassistant.helpers import entity_registry

    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])

    async def report(event):
        entity, new = event.data["entity_id"], event.data["new_state"]
        known = entity_registry.async_get(hass).async_get(entity)
        line = {"entity": entity, "id": known and known.unique_id, "state": new and new.state}
        line["attributes"] = new and new.attributes
        if entity.startswith("image.") and line["state"] not in (None, "unknown", "unavailable"):
            line["picture"] = (await image.async_get_image(hass, entity)).content[:3].hex()
        print(json.dumps(line), flush=True)

    hass.bus.async_listen("state_changed", report)
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="broker",
        data={"broker": "127.0.0.1", "port": port},
        options={},
        source="user",
        version=1,
        minor_version=2,
        unique_id=None,
        discovery_keys={},
        subentries_data=(),
    )
    await hass.config_entries.async_add(entry)
    hass.set_state(core.CoreState.running)  # starting it would open its web server
    hass.bus.async_fire("homeassistant_started")
    print(json.dumps({"entity": "mqtt", "state": entry.state.value}), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":  # pytest imports this file too, in search of doctests
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
