import '../styles/settings.css'
import type { JSX } from 'preact'
import { ConversationScreen } from '../inbox/conversation-screen.tsx'
import { MessagesScreen } from '../inbox/messages-screen.tsx'
import { SearchScreen } from '../inbox/search-screen.tsx'
import { ChangesScreen } from '../live/changes-screen.tsx'
import { NewScreen } from '../live/new-screen.tsx'
import { MembersScreen } from '../members/members-screen.tsx'
import { AddMemberScreen } from '../pairing/add-member-screen.tsx'
import { HealthScreen } from '../push/health-screen.tsx'
import { SettingsScreen } from '../settings/settings-screen.tsx'
import type { Route } from '../ui/routes.ts'

/** All screens but Home and an event's, which the first load leaves out. */
export function OtherScreen({ screen, id, event }: Route): JSX.Element {
  switch (screen) {
    case 'conversation':
      return <ConversationScreen id={id} start={event} />
    case 'changes':
      return <ChangesScreen id={id} />
    case 'new':
      return <NewScreen />
    case 'messages':
      return <MessagesScreen />
    case 'search':
      return <SearchScreen />
    case 'members':
      return <MembersScreen />
    case 'add-machine':
      return <AddMemberScreen kind="machine" />
    case 'add-device':
      return <AddMemberScreen kind="device" />
    case 'push':
      return <HealthScreen />
    default:
      return <SettingsScreen />
  }
}
